#include "planner/import/workflow/shell_text.hpp"

#include <fmt/printf.h>

#include <algorithm>

#include "core/process/shell_words.hpp"

namespace blomers::foreign {
namespace {

constexpr char number_opens = '\x01';
constexpr char number_closes = '\x02';
constexpr char conversion_follows = '\x03';
constexpr char division = '\x04';

/// Calls `plain` with each piece of text, and `number` with each number's arithmetic and conversion.
template <class Plain, class Number>
void for_each_piece(std::string_view text, Plain plain, Number number) {
  while (true) {
    const std::size_t opens = text.find(number_opens);
    const std::size_t middle = text.find(conversion_follows, opens);
    const std::size_t closes = text.find(number_closes, middle);
    if (closes == std::string_view::npos) return plain(text);
    plain(text.substr(0, opens));
    std::string arithmetic(text.substr(opens + 1, middle - opens - 1));
    std::ranges::replace(arithmetic, division, '/');
    number(arithmetic, '%' + std::string(text.substr(middle + 1, closes - middle - 1)));
    text.remove_prefix(closes + 1);
  }
}

}  // namespace

std::string runtime_number(std::string_view arithmetic, std::string_view conversion) {
  // It must not be taken apart with the arguments or the path that it stands in.
  std::string inside(arithmetic);
  std::erase(inside, ' ');
  std::ranges::replace(inside, '/', division);
  return fmt::format("{}{}{}{}{}", number_opens, inside, conversion_follows, conversion.substr(1),
                     number_closes);
}

bool has_runtime_number(std::string_view text) {
  return std::ranges::any_of(text, [](char letter) { return letter >= number_opens && letter <= division; });
}

std::string with_numbers_replaced(std::string_view text,
                                  const std::function<std::int64_t(const std::string&)>& value) {
  std::string result;
  for_each_piece(
      text, [&](std::string_view plain) { result += plain; },
      [&](const std::string& arithmetic, const std::string& conversion) {
        result += fmt::sprintf(conversion, value(arithmetic));
      });
  return result;
}

std::string as_arithmetic(std::string_view text) {
  std::string result;
  bool possible = true;
  for_each_piece(
      text,
      [&](std::string_view plain) {
        possible &= plain.find_first_not_of("0123456789+-*/%() ") == std::string_view::npos;
        result += plain;
      },
      [&](const std::string& arithmetic, const std::string& conversion) {
        possible &= conversion == "%d";
        result.append("(").append(arithmetic).append(")");
      });
  return possible ? result : "";
}

std::string word_with_numbers(std::string_view text) {
  std::string word;
  for_each_piece(
      text, [&](std::string_view plain) { word += plain.empty() ? "" : quoted_word(plain); },
      [&](const std::string& arithmetic, const std::string& conversion) {
        word += conversion == "%d" ? fmt::format("$(({}))", arithmetic)
                                   : fmt::format("$(printf {} $(({})))", conversion, arithmetic);
      });
  return word.empty() ? "''" : word;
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
  return quoted_word(call.program) + arguments_text(call, quoted_word) + redirections_text(call, quoted_word);
}

}  // namespace blomers::foreign
