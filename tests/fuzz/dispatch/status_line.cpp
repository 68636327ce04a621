// Whatever a node says of an attempt is refused, or can be passed on to the scheduler.
#include <cstdint>

#include "core/json.hpp"
#include "protocol/orders/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  if (const auto status = orders::parse_status_line({reinterpret_cast<const char*>(data), size}))
    describe(orders::status_from_json(parse_json(dump_json(orders::status_to_json(*status)))));
  return 0;
}
