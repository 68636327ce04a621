#include "planner/import/command_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "core/process/shell_words.hpp"
#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/slurm/directives.hpp"

namespace blomers::foreign {
namespace {

struct ListedCommand {
  std::string text;
  int number = 0;

  std::string_view first_word() const { return std::string_view(text).substr(0, text.find_first_of(" \t;")); }
};

bool is_one_of(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words), word) > 0;
}

/// A backslash that is itself escaped continues nothing.
bool is_continued(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

std::vector<ListedCommand> command_lines(std::string_view text) {
  std::vector<ListedCommand> lines;
  bool continued = false;
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (!continued && (trim(line).empty() || trim(line).starts_with('#'))) continue;
    if (!continued) {
      lines.push_back({"", number});
      line.remove_prefix(line.find(trim(line).front()));
    }
    continued = is_continued(line);
    lines.back().text += continued ? line.substr(0, line.size() - 1) : line;
  }
  // Blanks at the end go, unless a backslash keeps one.
  for (ListedCommand& line : lines) {
    if (!is_continued(trim(line.text))) line.text = std::string(trim(line.text));
  }
  std::erase_if(lines, [](const ListedCommand& line) { return line.text.empty(); });
  return lines;
}

bool looks_like_command(const ListedCommand& line,
                        const std::function<bool(const std::string&)>& is_program) {
  std::string word(line.first_word());
  const std::size_t equals = word.find('=');
  if (word.starts_with('(') || word.starts_with('$') ||
      (equals != std::string::npos && is_shell_name(word.substr(0, equals))))
    return true;
  if (word.starts_with('"') || word.starts_with('\''))
    word = line.text.substr(1, line.text.find(word.front(), 1) - 1);
  return is_one_of(
             word,
             ": . [ [[ { ! cd source export exec exit eval ulimit umask time for if while case module") ||
         word.starts_with("./") || word.starts_with("~/") || is_program(word);
}

/// Whether the line means something only beside others.
bool is_part_of_script(const ListedCommand& line) {
  const std::string_view word = line.first_word();
  if (is_one_of(word, "do done then else elif fi esac }")) return true;
  const bool stands_alone = line.text.find_first_of(";&|") == std::string::npos;
  return stands_alone &&
         (is_one_of(word, "cd . source export set module") || line.text.starts_with("conda activate") ||
          (word == line.text && word.find('=') != std::string_view::npos));
}

/// DAGMan's keywords include "dot", "env" and "script", so the first does not tell.
bool is_htcondor_file(std::string_view text, const std::vector<ListedCommand>& lines) {
  const auto declares_node = [](const ListedCommand& line) {
    return is_one_of(to_lower(line.first_word()), "job subdag splice include final");
  };
  return is_submit_description(text) ||
         (is_dag_command(lines.front().text) && std::ranges::any_of(lines, declares_node));
}

bool is_markup(std::string_view text) {
  return formats::Document::recognises(text) && !trim(text).starts_with("[ -") &&
         !trim(text).starts_with("[ !") && !trim(text).starts_with("[[ -");
}

}  // namespace

InputKind recognise_input(std::string_view text, const std::string& file,
                          const std::function<bool(const std::string& name)>& is_program) {
  if (is_markup(text) || slurm::has_directives(text)) return InputKind::job_file;
  if (text.starts_with("#!"))
    return text.substr(0, text.find('\n')).find("condor_submit") == std::string_view::npos
               ? InputKind::script
               : InputKind::job_file;
  const std::string ending = to_lower(std::filesystem::path(file).extension().string());
  const std::vector<ListedCommand> lines = command_lines(text);
  if (lines.empty() || is_one_of(ending, ".xml .json .dag .sub .submit .yml .yaml .csv .md") ||
      is_htcondor_file(text, lines))
    return InputKind::job_file;
  if (is_one_of(ending, ".sh .bash")) return InputKind::script;

  const auto sample = std::span(lines).first(std::min<std::size_t>(lines.size(), 100));
  const auto likely = std::ranges::count_if(sample, [&](const ListedCommand& line) {
    return is_part_of_script(line) || looks_like_command(line, is_program);
  });
  if (2 * likely < std::ssize(sample)) return InputKind::job_file;
  if (const auto part = std::ranges::find_if(lines, is_part_of_script); part != lines.end()) {
    throw InputError(
        {file, part->number},
        fmt::format(
            R"({} would have no effect on the other lines, each of which is a task; to run them as one script, start the file with "#!/bin/sh")",
            in_quotes(part->text)));
  }
  return InputKind::commands;
}

std::vector<std::string> read_command_list(std::string_view text, const std::string& file) {
  std::vector<std::string> commands;
  for (const ListedCommand& line : command_lines(text)) {
    try {
      commands.push_back(formats::parse_shell_text(line.text));
    } catch (const InputError& error) {
      throw InputError({file, line.number}, error.cause());
    }
  }
  if (commands.empty()) throw InputError({file}, "it holds no command");
  return commands;
}

}  // namespace blomers::foreign
