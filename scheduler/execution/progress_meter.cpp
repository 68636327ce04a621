#include "scheduler/execution/progress_meter.hpp"

#include <algorithm>
#include <utility>

#include "scheduler/prediction/estimates/task_work.hpp"

namespace blomers::service {

void ProgressMeter::update(const Attempt& attempt, Instant now, double load_factor, double usual_share) {
  const orders::Status& status = attempt.latest;
  const Seconds passed = now - std::exchange(updated_, now);
  // A task that is starved looks like one that sleeps, so a share that was measured in peace stands.
  const bool in_peace = load_factor > 0.95 && slowed_ == Seconds{0};
  if (status.real && status.cpu && *status.real > Seconds{0.5} && (in_peace || !share_is_sure_)) {
    measured_.cpu_share =
        prediction::undisturbed(*status.real, *status.cpu / attempt.cores, load_factor).cpu_share;
    share_is_sure_ = in_peace;
  }
  measured_.slowdown = prediction::slowdown_of(measured_.cpu_share.value_or(usual_share), load_factor);
  measured_.memory = std::max(measured_.memory, status.memory.value_or(Bytes{}));

  if (status.frozen) {
    frozen_ += passed;
  } else if (!attempt.started && attempt.order_sent) {
    unstarted_ += passed;
  } else {
    slowed_ += passed * (1 - 1 / measured_.slowdown);
  }
  frozen_ = status.frozen ? std::max(frozen_, status.paused) : status.paused;
  measured_.lost = frozen_ + slowed_ + (attempt.started || attempt.is_waiting() ? unstarted_ : Seconds{0});
}

}  // namespace blomers::service
