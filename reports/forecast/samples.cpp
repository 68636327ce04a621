#include "reports/forecast/samples.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::forecast {
namespace {

/// The median, of the latest. 0 for a single sample.
Seconds usual_spacing(std::span<const Sample> samples) {
  std::vector<Seconds> spacings;
  for (std::size_t i = samples.size() - 1; i > 0 && spacings.size() < 1000; --i)
    spacings.push_back(samples[i].time - samples[i - 1].time);
  if (spacings.empty()) return Seconds{0};
  const auto middle = spacings.begin() + (std::ssize(spacings) - 1) / 2;
  std::ranges::nth_element(spacings, middle);
  return *middle;
}

}  // namespace

Seconds step_for(Seconds horizon, Seconds spacing) {
  const double least = std::max(horizon / 12, 0.8 * spacing).count();
  for (const double step :
       {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14'400, 21'600, 43'200}) {
    if (step >= least) return Seconds{step};
  }
  return Seconds{86'400 * std::ceil(least / 86'400)};
}

Forecaster forecaster_of(std::span<const Sample> samples, Seconds horizon) {
  const Seconds spacing = usual_spacing(samples);
  // A short record needs short slots, or it would all fall into a few.
  const Seconds step = step_for(std::min(horizon, (samples.back().time - samples.front().time) / 4), spacing);
  const bool never_negative =
      std::ranges::all_of(samples, [](const Sample& sample) { return sample.value >= 0; });
  Forecaster forecaster(step, never_negative ? Range{.lowest = 0} : Range{}, samples.back().time);
  const Seconds usual = spacing > Seconds{0} ? spacing : step;
  Timestamp before = samples.front().time - usual;
  for (const Sample& sample : samples) {
    const bool after_gap = sample.time - before > std::max(4 * usual, step);
    forecaster.add(after_gap ? sample.time - usual : before, sample.time, sample.value);
    before = sample.time;
  }
  return forecaster;
}

}  // namespace blomers::forecast
