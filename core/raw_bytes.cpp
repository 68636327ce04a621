#include "core/raw_bytes.hpp"

#include "core/encoding.hpp"

namespace blomers {
namespace {

constexpr char32_t escape_base = 0x10fe00;
/// How the escapes begin in UTF-8. Their last two bytes hold the escaped byte's top 2 and bottom 6 bits.
constexpr std::string_view escape_prefix = "\xf4\x8f";

}  // namespace

std::string escape_raw_bytes(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  while (!bytes.empty()) {
    const std::optional<CodePoint> point = first_code_point(bytes);
    if (point) {
      text += bytes.substr(0, point->length);
    } else {
      const auto byte = static_cast<unsigned char>(bytes[0]);
      text.append(escape_prefix)
          .append({static_cast<char>(0xb8 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))});
    }
    bytes.remove_prefix(point ? point->length : 1);
  }
  return text;
}

std::string restore_raw_bytes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; (at = text.find(escape_prefix)) != std::string_view::npos;) {
    const CodePoint point = first_code_point(text.substr(at)).value_or(CodePoint{0, 1});
    const std::optional<unsigned char> byte = escaped_byte(point.code);
    bytes += text.substr(0, byte ? at : at + point.length);
    if (byte) bytes += static_cast<char>(*byte);
    text.remove_prefix(at + point.length);
  }
  return bytes.append(text);
}

bool has_escaped_bytes(std::string_view text) {
  return text.find(escape_prefix) != std::string_view::npos && restore_raw_bytes(text).size() != text.size();
}

std::optional<unsigned char> escaped_byte(char32_t code) {
  if (code < escape_base + 0x80 || code > escape_base + 0xff) return std::nullopt;
  return static_cast<unsigned char>(code - escape_base);
}

std::string decode_keeping_bytes(std::string_view bytes, const std::string& file) {
  const bool is_wide = bytes.find('\0') != std::string_view::npos;
  return is_wide ? decode_text(bytes, file) : decode_text(escape_raw_bytes(bytes), file);
}

}  // namespace blomers
