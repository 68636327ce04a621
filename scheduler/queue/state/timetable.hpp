// Carries a schedule out as time passes: reservations begin and end by the clock.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "scheduler/queue/state/schedule.hpp"

namespace blomers::queue {

/// A task has begun, ended or gone back to waiting.
struct Transition {
  JobId job = 0;
  std::string task;
  Run run;
  TaskState state = TaskState::running;
  RetryState retries;          ///< only of a task that has ended, since its job then forgets them
  QueuedJob::Numbers skipped;  ///< because of this end
};

/// Ends a task as `state`, which is done, failed or cancelled.
Transition end_copy(QueuedJob& job, const std::string& copy, Run run, TaskState state);

/// A plain value: a copy, advanced on a copy of the queue, shows what will happen.
class Timetable {
 public:
  /// For a queue as it was stored, before there is a schedule.
  explicit Timetable(const Queue& queue);

  /// Follows `schedule` from now on. The queue must have been advanced to its origin, and no further.
  void adopt(std::shared_ptr<const Schedule> schedule);

  /// The clock has been set back, by a negative `step`. What is due keeps its distance.
  void follow_clock(Seconds step);

  /// Applies to `queue` all that is due by `now`, in order, and says what that was.
  std::vector<Transition> advance(Queue& queue, Timestamp now);
  std::optional<Timestamp> next_due() const;

  /// Whether the time of some task has passed without its start, so that the schedule is behind.
  bool slipping() const { return slipping_; }
  const std::shared_ptr<const Schedule>& schedule() const { return schedule_; }

 private:
  std::optional<Timestamp> next_start() const;
  void begin_next(Queue& queue, std::vector<Transition>& transitions);
  void end_next(Queue& queue, std::vector<Transition>& transitions);

  std::shared_ptr<const Schedule> schedule_ = std::make_shared<const Schedule>();
  std::size_t begun_ = 0;  ///< how many of the schedule's starts have passed
  std::multimap<Timestamp, std::pair<JobId, std::string>> ends_;
  bool slipping_ = false;
};

Run run_of(const model::PlacedTask& placed, Timestamp origin, Run::State state);

}  // namespace blomers::queue
