// The order in which a long queue is served: by rank and fair share, unless a deadline cannot wait.
#pragma once

#include <span>
#include <vector>

#include "scheduler/queue/coarse/rough_times.hpp"
#include "scheduler/queue/coarse/task_kinds.hpp"

namespace blomers::queue {

/// The next few waiting copies of one task.
struct Slice {
  std::size_t job = 0;   ///< its place in the list of jobs
  std::size_t task = 0;  ///< its position
  int copies = 0;
};

/// `jobs` are the queue's, by ID. A slice comes after all those that it waits for. Users take turns by
/// weighted fair queueing. What is held, or waits for work that is held or elsewhere, is left out.
std::vector<Slice> service_order(std::span<const QueuedJob* const> jobs, const Queue& queue,
                                 const TaskKinds& kinds, const RoughTimes& times, const Rules& rules,
                                 Timestamp origin);

/// The place of a job in such a list.
std::optional<std::size_t> place_of(std::span<const QueuedJob* const> jobs, JobId id);

}  // namespace blomers::queue
