// Any text is read or refused cleanly as a series and as a log, and any series can be forecast.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "reports/forecast/csv.hpp"
#include "simulation/workloads/swf.hpp"

namespace {

using namespace blomers;

void check_series(std::string_view text) {
  constexpr Seconds horizon{3600};
  const std::vector<forecast::Sample> samples = forecast::read_samples(text, "f");
  const Timestamp end = samples.back().time;
  const forecast::Forecast made = forecast::forecaster_of(samples, horizon).over(end, end + horizon).value();
  const bool ordered = made.low <= made.mean && made.mean <= made.high;
  if (!ordered || !std::isfinite(made.high - made.low)) std::abort();
}

void check_log(std::string_view text) {
  const swf::Log log = swf::read_log(text, "f");
  for (const swf::Job& job : log.jobs) {
    if (job.processors < 1 || job.processors > log.processors || job.run < Seconds{0}) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto check : {check_series, check_log}) {
    try {
      check({reinterpret_cast<const char*>(data), size});
    } catch (const InputError&) {
      continue;
    }
  }
  return 0;
}
