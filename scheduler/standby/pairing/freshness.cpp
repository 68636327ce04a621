#include "scheduler/standby/pairing/freshness.hpp"

#include <utility>

namespace blomers::standby {

Freshness::Freshness(const Clock& clock, bool was_in_step)
    : clock_(clock), in_step_(was_in_step), ticked_(clock.monotonic()) {}

void Freshness::tick() {
  const Instant now = clock_.monotonic();
  if (now - std::exchange(ticked_, now) > timeout_ / 2) doubtful_ = true;
}

void Freshness::answering(bool says_in_step) {
  tick();
  in_step_ = says_in_step;
  ended_in_step_ = false;
  const std::optional<Instant> before = std::exchange(answered_, clock_.monotonic());
  vouched_until_ = in_step_ && before ? std::optional(*before + timeout_) : std::nullopt;
  doubtful_ = !is_vouched_for();
}

void Freshness::refused() {
  (is_vouched_for() ? ended_in_step_ : doubtful_) = true;
}

Freshness::Verdict Freshness::verdict() const {
  if (!in_step_) return Verdict::behind;
  if (is_vouched_for() || ended_in_step_) return Verdict::in_step;
  return doubtful_ || clock_.monotonic() - ticked_ > timeout_ / 2 ? Verdict::doubtful : Verdict::silent;
}

bool Freshness::hears_primary() const {
  return answered_ && clock_.monotonic() - *answered_ < timeout_;
}

bool Freshness::is_vouched_for() const {
  return vouched_until_ && clock_.monotonic() < *vouched_until_;
}

}  // namespace blomers::standby
