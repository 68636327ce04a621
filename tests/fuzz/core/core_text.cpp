// Any bytes are either refused as bad input, or read as something that can be written again.
#include <cstdint>
#include <cstdlib>

#include "core/clock.hpp"
#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/settings/file.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

template <class Check>
void holds_unless_refused(const Check& check) {
  try {
    if (!check()) std::abort();
  } catch (const InputError& error) {
    if (error.cause().empty()) std::abort();
  }
}

void read_as_everything(std::string_view text) {
  holds_unless_refused([&] { return is_utf8(decode_text(text, "f")) && is_utf8(printable(text)); });
  holds_unless_refused([&] { return parse_bytes(text).count >= 0; });
  holds_unless_refused([&] { return parse_duration(text).count() >= 0; });
  holds_unless_refused([&] { return format_timestamp(parse_timestamp(text)).ends_with('Z'); });
  holds_unless_refused([&] { return is_utf8(dump_json(parse_json(text))); });
  holds_unless_refused(
      [&] { return is_utf8(settings::format_settings(settings::parse_settings(text, "f").settings)); });
}

}  // namespace
}  // namespace blomers

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  blomers::read_as_everything({reinterpret_cast<const char*>(data), size});
  return 0;
}
