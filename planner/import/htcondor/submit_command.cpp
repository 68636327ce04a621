#include "planner/import/htcondor/submit_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/import/htcondor/scratch_folder.hpp"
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
    const bool parts = !quoted && (letter == ' ' || letter == '\t' || letter == '\n');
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

bool transfers_executable(Macros& macros) {
  return !equals_ignoring_case(macros.take("transfer_executable"), "false");
}

Invocation invocation_of(Macros& macros, const Location& queued, Notes& notes) {
  Invocation call{macros.take("executable"), words_of(macros, "arguments", " \t\n"), macros.take("input"),
                  macros.take("output"), macros.take("error")};
  const std::string universe = to_lower(macros.take("universe"));
  const bool contained = universe == "docker" || universe == "container";
  if (const std::string script = macros.take("shell"); !script.empty()) {
    call.program = "/bin/sh";
    call.arguments = {"-c", script};
  } else if (universe == "java") {
    call.program = "java";
    call.arguments.insert(call.arguments.begin(), {"-cp", ".:*"});
  } else if (call.program.empty()) {
    throw InputError(queued, "the submit description names no executable");
  } else if (transfers_executable(macros) || !contained) {
    call.program = path_of_program(call.program);
  }
  constexpr std::array plain{"", "vanilla", "standard", "java", "parallel"};
  if (std::ranges::find(plain, universe) == plain.end())
    notes.add(macros.where("universe"),
              fmt::format("the universe {} is not supported: the program runs directly on a node",
                          in_quotes(universe)));
  return call;
}

/// "name = target; ...", in which a backslash takes the meaning from "=" or ";".
std::map<std::string, std::string> remaps_of(Macros& macros, Notes& notes) {
  std::string text = macros.take("transfer_output_remaps") + ';';
  std::erase(text, '"');
  std::map<std::string, std::string> remaps;
  Words sides(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '=' && sides.size() == 1) {
      sides.emplace_back();
    } else if (text[at] != ';') {
      if (text[at] == '\\' && (text[at + 1] == '=' || text[at + 1] == ';') && at + 2 < text.size()) ++at;
      sides.back() += text[at];
    } else if (const Words pair = std::exchange(sides, Words(1));
               pair.back().find("://") != std::string::npos) {
      notes.ignore(macros.where("transfer_output_remaps"), "a URL in transfer_output_remaps");
    } else if (pair.size() == 2 && !trim(pair[0]).empty() && !trim(pair[1]).empty()) {
      remaps.emplace(trim(pair[0]), trim(pair[1]));
    }
  }
  return remaps;
}

/// One of `choices`, in lower case, or empty if it is not set.
std::string choice_of(Macros& macros, std::string_view name,
                      std::initializer_list<std::string_view> choices) {
  std::string text = to_lower(macros.take(name));
  if (text.empty() || std::ranges::find(choices, text) != choices.end()) return text;
  throw InputError(macros.where(name),
                   fmt::format("{}: {} is not one of {}", name, in_quotes(text), fmt::join(choices, ", ")));
}

/// If not, the process finds and leaves the same names when it runs in place.
bool renames(const Transfers& transfers) {
  const auto has_folder = [](const std::string& path) { return path.find('/') != std::string::npos; };
  return !transfers.remaps.empty() || std::ranges::any_of(transfers.inputs, has_folder) ||
         (transfers.outputs && std::ranges::any_of(*transfers.outputs, has_folder));
}

/// Nothing if the process runs in place, as HTCondor would run it on a shared file system.
std::optional<Transfers> transfers_of(Macros& macros, const Invocation& call, Notes& notes) {
  Transfers transfers{.inputs = list_of(macros, "transfer_input_files", ",", notes),
                      .remaps = remaps_of(macros, notes),
                      .preserve_paths = equals_ignoring_case(macros.take("preserve_relative_paths"), "true")};
  if (!macros.take("transfer_output_files").empty()) {
    Words& outputs = transfers.outputs.emplace(list_of(macros, "transfer_output_files", ",", notes));
    std::erase_if(outputs,
                  [&](const std::string& path) { return path == call.output || path == call.errors; });
  }
  const std::string when =
      choice_of(macros, "when_to_transfer_output", {"on_exit", "on_exit_or_evict", "on_success", "never"});
  if (when == "on_exit_or_evict") transfers.when = Transfers::When::on_exit_or_evict;
  if (when == "on_success") transfers.when = Transfers::When::on_success;

  const std::string should =
      choice_of(macros, "should_transfer_files", {"yes", "no", "if_needed", "true", "false"});
  const bool always = should == "yes" || should == "true" || (should.empty() && when == "on_exit_or_evict");
  if (should == "no" || should == "false" || !(always || renames(transfers))) return std::nullopt;

  if (!call.input.empty() && !call.input.starts_with("/dev/")) transfers.inputs.push_back(call.input);
  if (call.program == "java") {
    std::ranges::move(list_of(macros, "jar_files", ", ", notes), std::back_inserter(transfers.inputs));
    if (std::string main = macros.take("executable"); !main.empty())
      transfers.inputs.push_back(std::move(main));
  }
  return transfers;
}

}  // namespace

std::string path_of_program(const std::string& name) {
  return name.starts_with('/') || name.starts_with("./") || name.starts_with("../") ? name : "./" + name;
}

void write_command(model::Task& task, Macros& macros, const Location& queued, Notes& notes) {
  // The program starts only on the first of its nodes.
  if (equals_ignoring_case(macros.take("universe"), "parallel")) macros.provide("Node", "0");
  const Invocation call = invocation_of(macros, queued, notes);
  const std::optional<Transfers> transfers = transfers_of(macros, call, notes);
  const std::string folder = macros.take("initialdir");
  ProcessText process{
      word_with_numbers(call.program), arguments_text(call, word_with_numbers),
      redirections_text(call, word_with_numbers),
      transfers_executable(macros) && call.program == path_of_program(macros.take("executable"))};
  task.command = set_environment(task, macros, notes);
  // The executable's path does not count from the initial folder.
  if ((transfers || !folder.empty()) && call.program.starts_with('.')) {
    task.command += fmt::format("_program={}\n", absolute_word(call.program));
    process.program = "\"$_program\"";
  }
  if (!folder.empty()) task.command += fmt::format("cd {} || exit\n", absolute_word(folder));
  task.command += transfers ? in_scratch_folder(process, *transfers)
                            : "exec " + process.program + process.arguments + process.redirections;
}

}  // namespace blomers::foreign
