#include "subagents/polling/adaptive_interval.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "subagents/polling/levels.hpp"

namespace blomers::subagents {
namespace {

// A move is a change past the sensitivity and past a multiple of the noise. A jump is always one.
constexpr double noise_multiple = 3;
constexpr double noise_memory = 16;  // samples
constexpr double leap_size = 0.25;
constexpr double crest_level = 0.8;  // a level this high cannot rise much further

// A jump starts a burst. After two, more are expected until many of their usual gaps pass without one.
constexpr int bursts_for_a_habit = 2;
constexpr int bursts_for_a_routine = 5;  // after which a burst needs no extra samples
constexpr double gaps_to_wait = 10;
constexpr double gap_memory = 8;  // bursts
constexpr Seconds longest_wait{3600};
constexpr Seconds longest_gap = 4 * longest_wait;

// The budget is a share of the samples that the shortest step would take. A token is one sample.
constexpr double budget_share = 0.24;
constexpr double first_savings = 16;
constexpr double most_savings = 128;
constexpr double ample_savings = 120;
constexpr double reserve_per_gap = 4;  // the longer the quiet, the more is kept for when bursts return

}  // namespace

AdaptiveInterval::Move AdaptiveInterval::Signal::follow(double now, double sensitivity) {
  const double change = now - level.value_or(now);
  const double size = std::abs(change);
  level = now;
  const double threshold = std::max(sensitivity, std::min(noise_multiple * noise, leap_size));
  if (size < leap_size) noise += (std::min(size, threshold) - noise) / noise_memory;
  if (size <= threshold) return Move::none;
  if (change < 0) return Move::fall;
  return size < leap_size ? Move::rise : Move::leap;
}

AdaptiveInterval::AdaptiveInterval(Pace pace)
    : steps_(std::move(pace.steps)),
      sensitivity_(pace.sensitivity),
      // With a narrow range of steps, the bucket would never fill at the full period.
      sample_price_(std::clamp(steps_.back() / 2, steps_.front(), steps_.front() / budget_share)),
      watchful_step_(std::ranges::upper_bound(steps_, sample_price_) - steps_.begin() - 1),
      savings_(first_savings) {}

Seconds AdaptiveInterval::after(const reports::Reading& reading) {
  savings_ = std::clamp(savings_ + steps_[step_] / sample_price_ - 1, -1.0, most_savings);
  since_burst_ += steps_[step_];

  bool moved = false;
  bool climbing = false;
  bool leapt = false;
  const Levels levels = levels_of(reading.values);
  for (std::size_t at = 0; at < levels.size(); ++at) {
    const Move move = levels[at] ? signals_[at].follow(*levels[at], sensitivity_) : Move::none;
    moved |= move != Move::none;
    climbing |= move >= Move::rise && levels[at] < crest_level;
    leapt |= move == Move::leap;
    raised_ &= move != Move::fall;
  }
  if (leapt) note_burst();

  const bool status_changed = std::exchange(status_, reading.status) != reading.status;
  step_ = std::exchange(hurried_, false) || status_changed ? 0 : next_step(moved, climbing);
  return steps_[step_];
}

void AdaptiveInterval::note_burst() {
  const Seconds gap = std::exchange(since_burst_, Seconds{});
  raised_ = true;
  if (gap > longest_gap) bursts_ = 0;
  if (bursts_ > 0 && gap <= steps_.front()) return;  // the same one, still rising
  ++bursts_;
  if (bursts_ > 1) usual_gap_ += (gap - usual_gap_) / std::min<double>(bursts_ - 1, gap_memory);
}

bool AdaptiveInterval::expects_burst() const {
  if (raised_ && since_burst_ > steps_.back()) return false;  // a new level, not a burst
  return bursts_ >= bursts_for_a_habit && since_burst_ < std::min(gaps_to_wait * usual_gap_, longest_wait);
}

std::size_t AdaptiveInterval::next_step(bool moved, bool climbing) const {
  const std::size_t top = steps_.size() - 1;
  const std::size_t saving_step = std::min(watchful_step_ + 1, top);
  if (!expects_burst()) {
    if (moved) return savings_ > 0 ? 0 : saving_step;
    return std::min(savings_ > 0 ? step_ + 1 : std::max(step_ + 1, saving_step), top);
  }
  // Among bursts, samples go to where the next one may be. A rise is followed closely; a peak or a fall,
  // which was to be expected, only with tokens to spare.
  const bool news = climbing || bursts_ < bursts_for_a_routine || step_ > saving_step;
  if (moved && savings_ > (news ? 0 : ample_savings)) return 0;
  return savings_ > reserve_per_gap * (1 + since_burst_ / usual_gap_) ? watchful_step_ : saving_step;
}

}  // namespace blomers::subagents
