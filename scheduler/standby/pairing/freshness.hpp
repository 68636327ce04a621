// What a standby can tell by itself about whether it has all that its primary acknowledged.
#pragma once

#include <optional>

#include "core/clock.hpp"

namespace blomers::standby {

/// A primary goes on alone only after it has had no answer for its time-out. So a message that says "in step"
/// holds for that long after our answer to the one before it, however long it was under way itself.
class Freshness {
 public:
  enum class Verdict {
    in_step,
    silent,    ///< the primary has not been heard since: it is off, or else cut off and alone
    doubtful,  ///< the primary may have run on without us
    behind,
  };

  /// `was_in_step` is what the last process knew.
  Freshness(const Clock& clock, bool was_in_step);

  void set_timeout(Seconds timeout) { timeout_ = timeout; }
  Seconds timeout() const { return timeout_; }

  /// Call it at least four times in each time-out, so that a pause of this process is noticed.
  void tick();
  /// A message from the primary has been dealt with, and is being answered.
  void answering(bool says_in_step);
  /// Nothing listens at the primary's address, so its process has ended.
  void refused();
  /// The primary's process runs, and may go on alone.
  void primary_alive() { ended_in_step_ = false; }

  Verdict verdict() const;
  /// Whether a message has come within the time-out.
  bool hears_primary() const;

 private:
  bool is_vouched_for() const;

  const Clock& clock_;
  Seconds timeout_{3};
  bool in_step_;
  bool doubtful_ = true;
  bool ended_in_step_ = false;
  Instant ticked_;
  std::optional<Instant> answered_;
  std::optional<Instant> vouched_until_;
};

}  // namespace blomers::standby
