// A time in a DRMAA attribute is refused with an InputError, or can be written again.
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "protocol/drmaa/times.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    if (text.starts_with('@')) {
      format_timestamp(drmaa::parse_moment(text.substr(1), from_unix_seconds(1'800'000'000)));
    } else if (drmaa::format_span(drmaa::parse_span(text)).find('-') != std::string::npos) {
      std::abort();
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
