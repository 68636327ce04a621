#include "reports/counter.hpp"

#include <algorithm>
#include <utility>

namespace blomers {
namespace {

constexpr std::uint64_t largest_32_bit = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t half_of_64_bits = std::uint64_t{1} << 63;

/// A fall by less than this part of the value is a step back.
constexpr std::uint64_t step_back_part = 64;

// Taking a wrap for a reset loses one rate, and the opposite mistake makes a spike. So a wrap is accepted
// only up to a multiple of the last rate, or up to a growth that few resets would imply.
constexpr double plausible_speedup = 4;
constexpr double plausible_growth = 1 << 24;
constexpr double plausible_first_growth = 1 << 28;

}  // namespace

std::optional<double> Counter::rate(std::uint64_t value, Instant now, Width width, double ceiling) {
  if (last_ && now == last_->time) return last_rate_;
  const Reading reading{value, now};
  std::optional<Reading> from = std::exchange(last_, reading);
  const std::optional<Reading> before_fall = std::exchange(before_fall_, std::nullopt);
  if (before_fall && value >= before_fall->value) from = before_fall;
  if (!from || now <= from->time) return std::nullopt;

  std::optional<double> found;
  if (value < from->value) {
    found = rate_after_fall(*from, reading, width);
  } else if (value - from->value < half_of_64_bits) {  // more is a step back through zero
    found = static_cast<double>(value - from->value) / (now - from->time).count();
  }
  if (!found || *found > ceiling) return std::nullopt;
  return last_rate_ = found;
}

std::optional<double> Counter::rate_after_fall(Reading from, Reading to, Width width) {
  if (from.value - to.value <= std::max<std::uint64_t>(from.value / step_back_part, 1)) {
    before_fall_ = from;
    return 0.0;
  }
  const bool narrow = width == Width::bits32 || (width == Width::unknown && from.value <= largest_32_bit);
  const std::uint64_t wrapped = to.value - from.value;
  const auto growth = static_cast<double>(narrow ? wrapped & largest_32_bit : wrapped);
  const double seconds = (to.time - from.time).count();
  const double plausible = last_rate_ ? std::max(plausible_growth, plausible_speedup * *last_rate_ * seconds)
                                      : plausible_first_growth;
  if (growth <= plausible) return growth / seconds;
  before_fall_ = from;
  return std::nullopt;
}

}  // namespace blomers
