// Whatever a datagram holds, a report has only finite numbers and well-formed names.
#include <cmath>
#include <cstdlib>

#include "core/encoding.hpp"
#include "subagents/statsd/aggregator.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  subagents::statsd::Aggregator aggregator;
  aggregator.flush(Instant{});
  aggregator.take({reinterpret_cast<const char*>(data), size}, Instant{});
  for (const reports::ApplicationMetric& metric : aggregator.flush(Instant{Seconds{1}}).items) {
    if (!is_utf8(metric.name) || !std::isfinite(metric.value.value_or(0) + metric.count.value_or(0)))
      std::abort();
  }
  return 0;
}
