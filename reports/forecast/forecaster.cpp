#include "reports/forecast/forecaster.hpp"

#include <algorithm>
#include <cmath>

#include "reports/forecast/ensemble.hpp"

namespace blomers::forecast {
namespace {

constexpr float gap = std::numeric_limits<float>::quiet_NaN();
constexpr double rounding_slack = 1e-4;  ///< of a slot
constexpr double furthest_slot = 1e6;

/// Periods this far ahead are about as hard to forecast, and share one trial of the predictors.
int typical_lead(int lead, int length) {
  int typical = 0;
  for (int next = length; next <= lead && typical < 16 * length; next *= 4) typical = next;
  return typical;
}

}  // namespace

Forecaster::Forecaster(Seconds step, Range range, Timestamp anchor)
    : step_(step),
      range_(range),
      anchor_(anchor),
      capacity_(static_cast<std::size_t>(std::clamp<double>(std::chrono::days{22} / step, 400, max_slots))) {}

void Forecaster::add(Timestamp from, Timestamp to, double value) {
  const double end = (to - anchor_) / step_;
  const bool usable =
      std::abs(value) <= std::numeric_limits<float>::max() && std::abs(end) < 1e15 && from < to;
  if (!usable) return;
  const double begin = std::max((from - anchor_) / step_, end - static_cast<double>(capacity_));
  const auto last = static_cast<std::int64_t>(std::ceil(end - rounding_slack)) - 1;
  auto slot = std::min(last, static_cast<std::int64_t>(std::floor(begin + rounding_slack)));
  if (!slots_.empty() && last >= end_ - 1) slot = std::max(slot, end_ - 1);
  for (; slot <= last; ++slot) {
    if (slots_.empty() || slot != end_ - 1) open(slot);
    const auto start = static_cast<double>(slot);
    const double share = std::max(std::min(end, start + 1) - std::max(begin, start), 1e-9);
    covered_ += share;
    sum_ += share * value;
    slots_.back() = static_cast<float>(sum_ / covered_);
  }
}

void Forecaster::open(std::int64_t slot) {
  const std::int64_t size = std::ssize(slots_) + slot + 1 - end_;
  const auto capacity = static_cast<std::int64_t>(capacity_);
  if (slots_.empty() || size <= 0 || slot - end_ >= capacity) {
    slots_.assign(1, gap);
  } else {
    const std::int64_t excess = std::max<std::int64_t>(0, size - capacity);
    slots_.erase(slots_.begin(), slots_.begin() + excess);
    if (size > static_cast<std::int64_t>(slots_.capacity())) slots_.reserve(std::min(capacity, 2 * size));
    slots_.resize(size - excess, gap);
  }
  end_ = slot + 1;
  covered_ = sum_ = 0;
}

Seconds Forecaster::known() const {
  return step_ * static_cast<double>(std::ranges::count_if(slots_, [](float x) { return !std::isnan(x); }));
}

std::optional<Forecast> Forecaster::over(Timestamp from, Timestamp to) const {
  const std::vector<Forecast> one = profile(from, to - from, 1);
  return one.empty() ? std::nullopt : std::optional(one.front());
}

std::vector<Forecast> Forecaster::profile(Timestamp from, Seconds length, int count) const {
  std::vector<Forecast> forecasts;
  if (slots_.empty()) return forecasts;
  // A slot that has only just begun is mostly noise, and mostly still to come.
  const bool begun = covered_ < 0.5 && slots_.size() > 1 && !std::isnan(slots_[slots_.size() - 2]);
  const IndexedSeries series({slots_.data(), slots_.size() - (begun ? 1 : 0)}, step_);
  const Timestamp origin = end() - (begun ? step_ : Seconds{0});
  const auto in_slots = [&](Seconds span) {
    return static_cast<int>(std::lround(std::clamp(span / step_, 0.0, furthest_slot)));
  };
  const auto possible = [&](double value) { return std::clamp(value, range_.lowest, range_.highest); };

  std::optional<Ensemble> ensemble;
  for (int i = 0; i < count; ++i) {
    const Timestamp start = from + i * length;
    const Target target{in_slots(start - origin), std::max(1, in_slots(length))};
    const int lead = count == 1 ? target.lead : typical_lead(target.lead, target.length);
    if (!ensemble || ensemble->trained_for().lead != lead)
      ensemble.emplace(series, Target{lead, target.length});
    const Band band = ensemble->predict(target);
    forecasts.push_back(
        {start, start + length, possible(band.middle), possible(band.low), possible(band.high)});
  }
  return forecasts;
}

}  // namespace blomers::forecast
