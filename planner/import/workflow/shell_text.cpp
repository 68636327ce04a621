#include "planner/import/workflow/shell_text.hpp"

#include <algorithm>

namespace blomers::foreign {
namespace {

constexpr char number_opens = '\x01';
constexpr char number_closes = '\x02';

bool needs_no_quotes(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '+' && letter <= ':') || letter == '_';
}

}  // namespace

std::string runtime_number(std::string_view arithmetic) {
  return number_opens + std::string(arithmetic) + number_closes;
}

bool has_runtime_number(std::string_view text) {
  return text.find(number_opens) != std::string_view::npos;
}

std::string as_arithmetic(std::string_view text) {
  std::string result;
  bool in_number = false;
  int depth = 0;
  for (const char letter : text) {
    if (letter == number_opens || letter == number_closes) {
      in_number = letter == number_opens;
      result += in_number ? '(' : ')';
      continue;
    }
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (depth < 0 ||
        (!in_number && std::string_view("0123456789+-*/%() ").find(letter) == std::string_view::npos))
      return {};
    result += letter;
  }
  return depth == 0 ? result : "";
}

std::string literal_word(std::string_view text) {
  if (!text.empty() && std::ranges::all_of(text, needs_no_quotes)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

std::string word_with_numbers(std::string_view text) {
  std::string word;
  while (true) {
    const std::size_t opens = text.find(number_opens);
    const std::size_t closes = text.find(number_closes, opens);
    if (closes == std::string_view::npos)
      return text.empty() && !word.empty() ? word : word + literal_word(text);
    if (opens > 0) word += literal_word(text.substr(0, opens));
    word.append("$((").append(text.substr(opens + 1, closes - opens - 1)).append("))");
    text.remove_prefix(closes + 1);
  }
}

std::string arguments_text(const Invocation& call, Quoting quote) {
  std::string text;
  for (const std::string& argument : call.arguments) text += ' ' + quote(argument);
  return text;
}

std::string redirections_text(const Invocation& call, Quoting quote) {
  std::string text;
  if (!call.input.empty()) text += " <" + quote(call.input);
  if (!call.output.empty()) text += " >" + quote(call.output);
  if (!call.errors.empty()) text += call.errors == call.output ? " 2>&1" : " 2>" + quote(call.errors);
  return text;
}

std::string command_text(const Invocation& call) {
  return literal_word(call.program) + arguments_text(call, literal_word) +
         redirections_text(call, literal_word);
}

}  // namespace blomers::foreign
