// Measures how far a running attempt has really come, through waits, pauses and outside load.
#pragma once

#include "scheduler/execution/attempt.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::service {

class ProgressMeter {
 public:
  explicit ProgressMeter(Instant opened) : updated_(opened) {}

  /// `load_factor` is the share of its full speed at which a task now computes on the node. `usual_share` is
  /// taken for its share of processor time until that is measured.
  void update(const Attempt& attempt, Instant now, double load_factor, double usual_share);

  /// With no `frozen_until`.
  queue::Measured measured() const { return measured_; }

 private:
  Instant updated_;
  queue::Measured measured_;
  Seconds unstarted_{0};  ///< counts as lost only once it is known not to have been running
  Seconds frozen_{0};
  Seconds slowed_{0};
  bool share_is_sure_ = false;
};

}  // namespace blomers::service
