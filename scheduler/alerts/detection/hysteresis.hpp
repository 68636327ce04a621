// Hysteresis, in level and in time, so that a value near a limit makes one violation and not many.
#pragma once

#include <optional>

#include "core/clock.hpp"

namespace blomers::alerts {

class Hysteresis {
 public:
  explicit Hysteresis(bool set = false) : set_(set) {}

  bool is_set() const { return set_; }

  /// It sets once `bad` has lasted for `hold`, and resets once `good` has. Between the two, neither holds.
  bool update(bool bad, bool good, Instant now, Seconds hold) {
    const bool turning = set_ ? good : bad;
    turning_since_ = turning ? std::optional(turning_since_.value_or(now)) : std::nullopt;
    if (turning_since_ && now - *turning_since_ >= hold) {
      set_ = !set_;
      turning_since_.reset();
    }
    return set_;
  }

 private:
  bool set_;
  std::optional<Instant> turning_since_;
};

}  // namespace blomers::alerts
