// Plans a long queue with a rolling horizon: its next tasks one by one, and the rest coarsely.
#pragma once

#include "scheduler/queue/coarse/window_choice.hpp"

namespace blomers::queue {

/// About what it costs to plan all of the queue, in tasks. A job costs as much as ten, and so do 500
/// dependencies.
std::int64_t size_for_planning(const Queue& queue);

/// For one plan. Its cost follows the pool and the number of distinct tasks, however many copies they have.
class RollingHorizon {
 public:
  /// Chooses the window. The queue must outlive it, and only the ends of its running tasks may change.
  RollingHorizon(const Queue& queue, const PoolFor& pool_for, const Rules& rules, Timestamp origin,
                 const Schedule& earlier, int detailed_tasks);

  const std::shared_ptr<const Window>& window() const { return window_; }
  /// Whether the queue is long only by what has ended or is held.
  bool has_room_for_all() const { return has_room_for_all_; }
  /// Those of the window, and a sample of the rest.
  std::vector<const QueuedJob*> jobs_to_estimate() const;
  prediction::Selection tasks_to_estimate() const;

  /// Adds the coarse plan to a schedule that was made of the window.
  void complete(Schedule& schedule, const prediction::Estimates& estimates);

 private:
  void choose_samples();
  bool is_whole(JobId id) const;
  double horizon_of(const Schedule& schedule) const;

  const Queue& queue_;
  Timestamp origin_;
  std::vector<const QueuedJob*> jobs_;
  TaskKinds kinds_;
  std::vector<Slice> order_;
  bool has_room_for_all_ = false;
  WindowChoice choice_;  ///< whose window has moved to `window_`
  std::shared_ptr<const Window> window_;
  std::map<JobId, std::set<std::size_t>> estimated_;  ///< positions, by job
};

}  // namespace blomers::queue
