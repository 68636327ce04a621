#include "core/process/shell_words.hpp"

#include <algorithm>

namespace blomers {
namespace {

bool is_name_letter(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

}  // namespace

std::string quoted_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return is_name_letter(letter) || std::string_view("-+./:,@").find(letter) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) ? std::string(text) : single_quoted(text);
}

std::string single_quoted(std::string_view text) {
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  return word + "'";
}

bool is_shell_name(std::string_view name) {
  return !name.empty() && name.front() > '9' && std::ranges::all_of(name, is_name_letter);
}

}  // namespace blomers
