#include "planner/formats/commands.hpp"

#include <algorithm>

#include "core/process/shell_words.hpp"
#include "core/text.hpp"

namespace blomers::formats {
namespace {

/// "${X}" is left alone: it is meant for a shell that the program starts, and would run the value as code.
std::string word_with_values(std::string_view word, std::span<const model::Parameter> sweep) {
  std::string text;
  std::size_t written = 0;
  for (std::size_t open = word.find('{'); open != std::string_view::npos; open = word.find('{', open + 1)) {
    const std::size_t close = word.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string_view name = word.substr(open + 1, close - open - 1);
    if (word.substr(0, open).ends_with('$') || std::ranges::count(sweep, name, &model::Parameter::name) == 0)
      continue;
    if (open > written) text += quoted_word(word.substr(written, open - written));
    text.append("\"${").append(name).append("}\"");
    written = close + 1;
  }
  return written == word.size() && !text.empty() ? text : text + quoted_word(word.substr(written));
}

std::string words_text(std::span<const std::string> words, std::span<const model::Parameter> sweep) {
  std::string text;
  for (const std::string& word : words) text.append(" ").append(word_with_values(word, sweep));
  return text;
}

}  // namespace

std::string program_command(std::span<const std::string> words, std::span<const model::Parameter> sweep) {
  return "exec" + words_text(words, sweep);
}

std::string script_command(std::string_view script, std::span<const std::string> arguments,
                           std::span<const model::Parameter> sweep, std::string_view shell) {
  std::vector<std::string> interpreter{std::string(shell.empty() ? "/bin/sh" : shell)};
  // As for the kernel, all that follows the interpreter's name is one argument.
  const std::string_view line = script.starts_with("#!") ? trim(script.substr(2, script.find('\n') - 2)) : "";
  if (!line.empty()) interpreter.front() = line.substr(0, line.find_first_of(" \t"));
  if (!line.empty() && line != interpreter.front())
    interpreter.emplace_back(trim(line.substr(interpreter.front().size())));
  return program_command(interpreter) + " \"$BLOMERS_SCRIPT\"" + words_text(arguments, sweep);
}

}  // namespace blomers::formats
