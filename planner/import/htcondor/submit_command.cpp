#include "planner/import/htcondor/submit_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/import/workflow/shell_text.hpp"
#include "planner/import/workflow/workflow.hpp"

namespace blomers::foreign {
namespace {

using Words = std::vector<std::string>;

/// HTCondor's new syntax: all in double quotes, single quotes group, and a doubled quote is itself.
Words new_style_words(std::string_view text) {
  if (text.size() < 2 || !text.ends_with('"')) throw InputError("the closing double quote is missing");
  text = text.substr(1, text.size() - 2);
  Words words;
  bool quoted = false;
  bool in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool doubled = at + 1 < text.size() && text[at + 1] == letter;
    const bool parts = !quoted && (letter == ' ' || letter == '\t');
    if (!parts && !in_word) words.emplace_back();
    in_word = !parts;
    if (letter == '"' && !doubled) throw InputError("a double quote within it must be written twice");
    if (letter == '\'' && !(quoted && doubled)) {
      quoted = !quoted;
    } else if (in_word) {
      words.back() += letter;
      if (letter == '"' || letter == '\'') ++at;
    }
  }
  if (quoted) throw InputError("a single quote is not closed");
  return words;
}

Words words_of(Macros& macros, std::string_view name, std::string_view old_separators) {
  const std::string text = macros.take(name);
  if (text.starts_with('"')) return parse_at(macros.where(name), name, text, new_style_words);
  Words words;
  for (const std::string_view piece : split(text, old_separators)) {
    std::string& word = words.emplace_back(trim(piece));
    for (std::size_t at = 0; (at = word.find("\\\"", at)) != std::string::npos; ++at) word.erase(at, 1);
  }
  return words;
}

Words list_of(Macros& macros, std::string_view name, std::string_view separators, Notes& notes) {
  std::string text = macros.take(name);
  std::erase(text, '"');
  Words items;
  for (const std::string_view item : split(text, separators)) {
    if (item.find("://") != std::string_view::npos) {
      notes.ignore(macros.where(name), fmt::format("a URL in {}", name));
    } else if (!trim(item).empty()) {
      items.emplace_back(trim(item));
    }
  }
  return items;
}

/// Gives the shell text for those variables whose values are known only when the task runs.
std::string set_environment(model::Task& task, Macros& macros, Notes& notes) {
  std::string exports;
  for (const std::string& entry : words_of(macros, "environment", ";")) {
    const Location& where = macros.where("environment");
    const std::string name(trim(std::string_view(entry).substr(0, entry.find('='))));
    const std::string text = entry.find('=') == std::string::npos ? "" : entry.substr(entry.find('=') + 1);
    if (has_runtime_number(text)) {
      exports +=
          fmt::format("export {}={}\n", parse_at(where, "environment", name, formats::parse_variable_name),
                      word_with_numbers(text));
    } else if (!name.empty()) {
      set_variable(task, name, text, where, notes);
    }
  }
  return exports;
}

Invocation invocation_of(Macros& macros, const Location& queued, Notes& notes) {
  Invocation call{macros.take("executable"), words_of(macros, "arguments", " \t"), macros.take("input"),
                  macros.take("output"), macros.take("error")};
  const std::string universe = to_lower(macros.take("universe"));
  const bool contained = universe == "docker" || universe == "container";
  const bool transferred = !equals_ignoring_case(macros.take("transfer_executable"), "false");
  if (const std::string script = macros.take("shell"); !script.empty()) {
    call.program = "/bin/sh";
    call.arguments = {"-c", script};
  } else if (universe == "java") {
    call.program = "java";
    call.arguments.insert(call.arguments.begin(), {"-cp", ".:*"});
  } else if (call.program.empty()) {
    throw InputError(queued, "the submit description names no executable");
  } else if (transferred || !contained) {
    call.program = path_of_program(call.program);
  }
  constexpr std::array plain{"", "vanilla", "standard", "java", "parallel"};
  if (std::ranges::find(plain, universe) == plain.end())
    notes.add(macros.where("universe"),
              fmt::format("the universe {} is not supported: the program runs directly on a node",
                          in_quotes(universe)));
  return call;
}

/// The files that HTCondor would carry to and from a folder of the process's own.
struct Transfers {
  Words inputs;
  Words outputs;
  Words remaps;

  /// If not, the process finds and leaves the same names when it runs in place.
  bool renames() const {
    const auto has_folder = [](const std::string& path) { return path.find('/') != std::string::npos; };
    return !remaps.empty() || std::ranges::any_of(inputs, has_folder) ||
           std::ranges::any_of(outputs, has_folder);
  }
};

std::string absolute_word(const std::string& path) {
  return (path.starts_with('/') ? "" : "\"$PWD\"/") + word_with_numbers(path);
}

/// Runs `start` in a new folder with links to the inputs, and then brings out what it made.
std::string in_sandbox(const std::string& start, const std::string& redirections,
                       const Transfers& transfers) {
  std::string text =
      "box=$(mktemp -d \"$PWD/.sandbox-XXXXXX\") || exit\ntrap 'rm -rf \"$box\"' EXIT\ntrap 'exit 143' "
      "TERM\n";
  for (const std::string& input : transfers.inputs)
    text +=
        fmt::format("ln -sf {}{} \"$box\" || exit\n", absolute_word(input), input.ends_with('/') ? "*" : "");
  text += fmt::format("(cd \"$box\" && {}){}\nstatus=$?\n", start, redirections);
  std::map<std::string, std::string> targets;
  for (const std::string& remap : transfers.remaps) {
    const std::size_t sign = remap.find('=');
    if (sign != std::string::npos)
      targets.emplace(trim(std::string_view(remap).substr(0, sign)),
                      trim(std::string_view(remap).substr(sign + 1)));
  }
  const auto bring = [](const std::string& made, const std::string& target) {
    return fmt::format("mkdir -p \"$(dirname {1})\" && cp -RLT \"$box\"/{0} {1}", word_with_numbers(made),
                       absolute_word(target));
  };
  for (const std::string& output : transfers.outputs) {
    const std::string name = output.substr(output.rfind('/') + 1);
    const auto target = targets.contains(output) ? targets.find(output) : targets.find(name);
    text +=
        bring(output, target == targets.end() ? name : target->second) + " || [ $status != 0 ] || status=1\n";
  }
  if (transfers.outputs.empty()) {
    for (const auto& [made, target] : targets)
      text += fmt::format("[ ! -e \"$box\"/{0} ] || {{ {1} && rm -r \"$box\"/{0}; }} || status=1\n",
                          word_with_numbers(made), bring(made, target));
    text += "find \"$box\" -maxdepth 1 -type f -exec mv -f -t . {} + || status=1\n";
  }
  return text + "exit $status";
}

}  // namespace

std::string path_of_program(const std::string& name) {
  return name.starts_with('/') || name.starts_with("./") || name.starts_with("../") ? name : "./" + name;
}

void write_command(model::Task& task, Macros& macros, const Location& queued, Notes& notes) {
  const Invocation call = invocation_of(macros, queued, notes);
  const Transfers transfers{list_of(macros, "transfer_input_files", ",", notes),
                            list_of(macros, "transfer_output_files", ",", notes),
                            list_of(macros, "transfer_output_remaps", ";", notes)};
  const bool sandboxed =
      !equals_ignoring_case(macros.take("should_transfer_files"), "no") && transfers.renames();
  const std::string folder = macros.take("initialdir") + macros.take("initial_dir");
  task.command = set_environment(task, macros, notes);
  std::string program = word_with_numbers(call.program);
  if ((sandboxed || !folder.empty()) && call.program.starts_with('.')) {
    task.command += fmt::format("program={}\n", absolute_word(call.program));
    program = "\"$program\"";
  }
  if (!folder.empty()) task.command += fmt::format("cd {} || exit\n", absolute_word(folder));
  const std::string start = "exec " + program + arguments_text(call, word_with_numbers);
  const std::string redirections = redirections_text(call, word_with_numbers);
  task.command += sandboxed ? in_sandbox(start, redirections, transfers) : start + redirections;
}

}  // namespace blomers::foreign
