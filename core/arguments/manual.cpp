#include "core/arguments/manual.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace blomers {
namespace {

/// `text` as roff prints it unchanged, so that an example can be pasted into a shell.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '"':
        escaped += "\\(dq";
        break;
      default:
        escaped += letter == '\n' ? ' ' : letter;
    }
  }
  return escaped;
}

std::string sentence(std::string_view text) {
  return roff(text) + (text.empty() || text.ends_with('.') ? "" : ".");
}

std::string synopsis(const Outline& command, const std::string& path) {
  std::string line = fmt::format("\\fB{}\\fR [\\fIOPTIONS\\fR]", roff(path));
  for (const Outline::Argument& argument : command.arguments) {
    const std::string word = fmt::format("\\fI{}\\fR{}", roff(argument.name), argument.repeats ? "..." : "");
    line += argument.required ? " " + word : " [" + word + "]";
  }
  return line + (command.commands.empty() ? "\n" : " [\\fICOMMAND\\fR]\n");
}

std::string parameters(const Outline& command, const std::vector<Outline::Option>& shared) {
  std::string text;
  for (const Outline::Argument& argument : command.arguments) {
    if (!argument.help.empty())
      text += fmt::format(".TP\n\\fI{}\\fR\n{}\n", roff(argument.name), sentence(argument.help));
  }
  for (const Outline::Option& option : command.options) {
    if (std::ranges::count(shared, option) > 0) continue;
    const std::string value = option.shape.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(option.shape));
    text += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(fmt::to_string(fmt::join(option.names, ", "))), value,
                        sentence(option.help));
  }
  return text;
}

/// They are filled like text, since a long one would otherwise run off the page.
std::string examples(const Outline& command) {
  std::string text;
  for (const std::string& line : command.examples) text += fmt::format(".IP $ 2\n{}\n", roff(line));
  return text;
}

std::string commands(const Outline& parent, const std::string& parent_path, const Outline& program) {
  std::string text;
  for (const Outline& command : parent.commands) {
    const std::string path = parent_path + ' ' + command.name;
    text += fmt::format(".SS {}\n{}.PP\n{}\n{}{}", roff(path), synopsis(command, path),
                        sentence(command.summary), parameters(command, program.options), examples(command));
    text += commands(command, path, program);
  }
  return text;
}

}  // namespace

std::string manual_page(const Outline& program, std::string_view version) {
  std::string_view summary = program.summary;
  if (summary.ends_with('.')) summary.remove_suffix(1);
  std::string page = fmt::format(".TH {} 1 \"\" \"blomers {}\"\n.nh\n.ad l\n", roff(program.name), version);
  page += fmt::format(".SH NAME\n{} \\- {}\n", roff(program.name), roff(summary));
  page += ".SH SYNOPSIS\n" + synopsis(program, program.name);
  page += ".SH OPTIONS\n" + parameters(program, {});
  if (!program.commands.empty()) page += ".SH COMMANDS\n" + commands(program, program.name, program);
  if (!program.examples.empty()) page += ".SH EXAMPLES\n" + examples(program);
  return page;
}

}  // namespace blomers
