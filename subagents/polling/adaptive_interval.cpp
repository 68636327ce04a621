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
constexpr double jump_size = 0.25;
constexpr double peak_level = 0.8;  // a level this high cannot rise much further

// A jump starts a burst. After two, more are expected until many of their usual gaps pass without one.
constexpr int bursts_to_expect_more = 2;
constexpr int bursts_until_routine = 5;  // after which a burst needs no extra samples
constexpr double gaps_to_wait = 10;
constexpr double gap_memory = 8;  // bursts
constexpr Seconds longest_wait{3600};
constexpr Seconds longest_gap = 4 * longest_wait;

// The budget is a share of the samples that the shortest step would take. A token is one sample.
constexpr double budget_share = 0.24;
constexpr double initial_tokens = 16;
constexpr double bucket_size = 128;
constexpr double ample_tokens = 120;
constexpr double reserve_per_gap = 4;  // the longer the quiet, the more is kept for when bursts return

}  // namespace

AdaptiveInterval::Move AdaptiveInterval::Signal::follow(double now, double sensitivity) {
  const double change = now - level.value_or(now);
  const double size = std::abs(change);
  level = now;
  const double threshold = std::max(sensitivity, std::min(noise_multiple * noise, jump_size));
  if (size < jump_size) noise += (std::min(size, threshold) - noise) / noise_memory;
  if (size <= threshold) return Move::none;
  if (change < 0) return Move::fall;
  return size < jump_size ? Move::rise : Move::jump;
}

AdaptiveInterval::AdaptiveInterval(PollingSettings polling)
    : steps_(std::move(polling.steps)),
      sensitivity_(polling.sensitivity),
      // With a narrow range of steps, the bucket would never fill at the full period.
      token_period_(std::clamp(steps_.back() / 2, steps_.front(), steps_.front() / budget_share)),
      between_bursts_step_(std::ranges::upper_bound(steps_, token_period_) - steps_.begin() - 1),
      tokens_(initial_tokens) {}

Seconds AdaptiveInterval::after(const reports::Reading& reading) {
  tokens_ = std::clamp(tokens_ + steps_[step_] / token_period_ - 1, -1.0, bucket_size);
  since_burst_ += steps_[step_];

  bool moved = false;
  bool climbing = false;
  bool jumped = false;
  const Levels levels = levels_of(reading.values);
  for (std::size_t at = 0; at < levels.size(); ++at) {
    const Move move = levels[at] ? signals_[at].follow(*levels[at], sensitivity_) : Move::none;
    moved |= move != Move::none;
    climbing |= move >= Move::rise && levels[at] < peak_level;
    jumped |= move == Move::jump;
    raised_ &= move != Move::fall;
  }
  if (jumped) note_burst();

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
  return bursts_ >= bursts_to_expect_more && since_burst_ < std::min(gaps_to_wait * usual_gap_, longest_wait);
}

std::size_t AdaptiveInterval::next_step(bool moved, bool climbing) const {
  const std::size_t top = steps_.size() - 1;
  const std::size_t saving_step = std::min(between_bursts_step_ + 1, top);
  if (!expects_burst()) {
    if (moved) return tokens_ > 0 ? 0 : saving_step;
    return std::min(tokens_ > 0 ? step_ + 1 : std::max(step_ + 1, saving_step), top);
  }
  // Among bursts, samples go to where the next one may be. A rise is followed closely; a peak or a fall,
  // which was to be expected, only with tokens to spare.
  const bool unexpected = climbing || bursts_ < bursts_until_routine || step_ > saving_step;
  if (moved && tokens_ > (unexpected ? 0 : ample_tokens)) return 0;
  return tokens_ > reserve_per_gap * (1 + since_burst_ / usual_gap_) ? between_bursts_step_ : saving_step;
}

}  // namespace blomers::subagents
