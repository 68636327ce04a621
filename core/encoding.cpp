#include "core/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/error.hpp"

namespace blomers {
namespace {

using namespace std::string_view_literals;

struct Conversion {
  std::string text;  ///< as far as it could be converted
  bool complete = false;
};

Conversion convert_from(const char* encoding, std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
  std::string text(bytes.size() * 3, '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return {std::move(text), in_left == 0};
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xc0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3f) : byte);
  }
  return text;
}

/// Known by its byte-order mark or, without one, by the zero half of its first two characters.
const char* wide_encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  if (bytes.size() < 4) return nullptr;
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return "UTF-16LE";
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return "UTF-16BE";
  return nullptr;
}

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && i + 1 < text.size() && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::optional<CodePoint> first_code_point(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return CodePoint{lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return std::nullopt;
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (text.size() < length) return std::nullopt;
  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_of_length[length] || code > 0x10ffff || surrogate) return std::nullopt;
  return CodePoint{code, length};
}

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
    } else if (const std::optional<CodePoint> point = first_code_point(text.substr(at))) {
      at += point->length;
    } else {
      return false;
    }
  }
  return true;
}

std::string_view utf8_prefix(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

std::string to_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  Conversion windows = convert_from("WINDOWS-1252", text);
  return windows.complete ? std::move(windows.text) : from_latin1(text);
}

std::string decode_text(std::string_view bytes, const std::string& file) {
  std::string text;
  if (const char* encoding = wide_encoding_of(bytes)) {
    Conversion wide = convert_from(encoding, bytes);
    if (!wide.complete) {
      throw InputError(
          {file, line_at(wide.text, wide.text.size())},
          std::string("the file starts as ") + encoding + " but is broken here; save it as UTF-8");
    }
    text = std::move(wide.text);
  } else {
    constexpr std::string_view mark = "\xef\xbb\xbf";
    while (bytes.starts_with(mark)) bytes.remove_prefix(mark.size());
    text = to_utf8(bytes);
  }
  unify_line_ends(text);
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
    throw InputError({file, line_at(text, zero)}, "this is not a text file: it holds a zero byte");
  }
  return text;
}

int line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace blomers
