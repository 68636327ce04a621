#include "reports/summary.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace blomers::reports {

std::optional<Summary> summarise(std::span<WeightedValue> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values, {}, &WeightedValue::value);
  Summary summary{.count = values.size(), .minimum = values.front().value, .maximum = values.back().value};
  for (const auto& sample : values) summary.covered += sample.weight;

  // Summing from the minimum keeps the mean of a constant series exact.
  double excess = 0;
  for (const auto& [value, weight] : values) excess += (value - summary.minimum) * (weight / summary.covered);
  summary.mean = std::min(summary.minimum + excess, summary.maximum);

  double variance = 0;
  Seconds below{};
  for (const auto& [value, weight] : values) {
    variance += (value - summary.mean) * (value - summary.mean) * (weight / summary.covered);
    if (below < summary.covered * (0.95 - 1e-9)) summary.p95 = value;
    below += weight;
  }
  summary.deviation = std::sqrt(variance);
  return summary;
}

void RecentWindow::add(WeightedValue sample) {
  samples_.push_back(sample);
  held_ += sample.weight;
  while (samples_.size() > 1 && held_ - samples_.front().weight >= length) {
    held_ -= samples_.front().weight;
    samples_.pop_front();
  }
  unsummarised_ += sample.weight;
  if (unsummarised_ < std::min(held_ / 10, Seconds{4.5})) return;
  unsummarised_ = {};
  std::vector<WeightedValue> window(samples_.begin(), samples_.end());
  if (held_ > length) window.front().weight -= held_ - length;
  summary_ = summarise(window);
}

}  // namespace blomers::reports
