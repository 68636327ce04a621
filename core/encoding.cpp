#include "core/encoding.hpp"

#include <Poco/String.h>
#include <Poco/TextConverter.h>
#include <Poco/UTF16Encoding.h>
#include <Poco/UTF32Encoding.h>
#include <Poco/UTF8Encoding.h>
#include <Poco/Windows1252Encoding.h>

#include <algorithm>

#include "core/error.hpp"

namespace blomers {
namespace {

using namespace std::string_view_literals;

const Poco::UTF8Encoding& utf8() {
  static const Poco::UTF8Encoding encoding;
  return encoding;
}

/// What `encoding` does not allow becomes the character `replacement`.
std::string convert_from(const Poco::TextEncoding& encoding, std::string_view bytes, int replacement = 0) {
  std::string text;
  Poco::TextConverter(encoding, utf8(), replacement)
      .convert(bytes.data(), static_cast<int>(bytes.size()), text);
  return text;
}

/// Converts UTF-16 and UTF-32, with a zero byte for each broken character; nothing for other encodings.
/// They are recognised by a byte-order mark, and UTF-16 also by the zero halves of its first two characters.
std::optional<std::string> from_wide_text(std::string_view bytes) {
  using Utf16 = Poco::UTF16Encoding;
  using Utf32 = Poco::UTF32Encoding;
  const auto zero_halves_at = [&](std::size_t at) {
    return bytes.size() >= 4 && bytes[at] == 0 && bytes[at + 2] == 0 && bytes[1 - at] != 0 &&
           bytes[3 - at] != 0;
  };
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return convert_from(Utf32(Utf32::LITTLE_ENDIAN_BYTE_ORDER), bytes);
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return convert_from(Utf32(Utf32::BIG_ENDIAN_BYTE_ORDER), bytes);
  if (bytes.starts_with("\xff\xfe") || zero_halves_at(1))
    return convert_from(Utf16(Utf16::LITTLE_ENDIAN_BYTE_ORDER), bytes);
  if (bytes.starts_with("\xfe\xff") || zero_halves_at(0))
    return convert_from(Utf16(Utf16::BIG_ENDIAN_BYTE_ORDER), bytes);
  return std::nullopt;
}

/// The number of bytes at the start of `text` that are well-formed UTF-8.
std::size_t valid_length(std::string_view text) {
  std::size_t at = 0;
  while (const std::optional<CodePoint> point = first_code_point(text.substr(at))) at += point->length;
  return at;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  while (text.starts_with(mark)) text.remove_prefix(mark.size());
  return text;
}

}  // namespace

std::optional<CodePoint> first_code_point(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  if (bytes[0] < 0x80) return CodePoint{bytes[0], 1};
  const int code = utf8().queryConvert(bytes, static_cast<int>(std::min<std::size_t>(text.size(), 4)));
  if (code < 0) return std::nullopt;
  return CodePoint{static_cast<char32_t>(code), static_cast<std::size_t>(utf8().sequenceLength(bytes, 1))};
}

bool is_utf8(std::string_view text) {
  return valid_length(text) == text.size();
}

std::string_view utf8_prefix(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

std::string to_utf8(std::string_view text) {
  return is_utf8(text) ? std::string(text) : convert_from(Poco::Windows1252Encoding(), text, 0xfffd);
}

std::string decode_text(std::string_view bytes, const std::string& file) {
  const std::optional<std::string> wide = from_wide_text(bytes);
  if (wide) {
    bytes = *wide;
    // Poco lets an unpaired surrogate through.
    if (const std::size_t broken = std::min(bytes.find('\0'), valid_length(bytes)); broken < bytes.size())
      throw InputError({file, line_at(bytes, broken)},
                       "the file starts as UTF-16 or UTF-32 but is broken here; save it as UTF-8");
  }
  std::string text = to_utf8(without_byte_order_mark(bytes));
  if (text.find('\r') != std::string::npos) {
    Poco::replaceInPlace(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
  }
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
    throw InputError({file, line_at(text, zero)}, "this is not a text file: it holds a zero byte");
  }
  return text;
}

int line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace blomers
