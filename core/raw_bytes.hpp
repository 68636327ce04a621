// Carries bytes that are not UTF-8, as in a Latin-1 file name, through JSON and the database.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace blomers {

// Each such byte is written as the private-use character U+10FE00 plus its value, much as Python's
// "surrogateescape" does. A surrogate itself could not stand in JSON.

/// Gives valid UTF-8, and leaves what already is so unchanged.
std::string escape_raw_bytes(std::string_view bytes);
std::string restore_raw_bytes(std::string_view text);
bool has_escaped_bytes(std::string_view text);

/// The byte that a character stands for, if it is such an escape.
std::optional<unsigned char> escaped_byte(char32_t code);

/// As `decode_text`, for a list of names or commands: 8-bit text is escaped, and not taken for Windows-1252.
std::string decode_keeping_bytes(std::string_view bytes, const std::string& file);

}  // namespace blomers
