// Converts text from files and devices to UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace blomers {

struct CodePoint {
  char32_t code;
  std::size_t length;  ///< in bytes
};

/// The character that `text` starts with, unless that is not well-formed UTF-8.
std::optional<CodePoint> first_code_point(std::string_view text);

bool is_utf8(std::string_view text);

/// At most `bytes` bytes from the start of `text`, never ending inside a character.
std::string_view utf8_prefix(std::string_view text, std::size_t bytes);

/// `text` if it is UTF-8, else converted from Windows-1252, which also covers Latin-1.
std::string to_utf8(std::string_view text);

/// A text file's `bytes` as UTF-8 with "\n" line ends and no byte-order mark. Reads UTF-8, UTF-16,
/// UTF-32 and Windows-1252. Throws an InputError that names `file` if it is not text.
std::string decode_text(std::string_view bytes, const std::string& file);

/// The line, counted from 1, that holds the byte at `offset`.
int line_at(std::string_view text, std::size_t offset);

}  // namespace blomers
