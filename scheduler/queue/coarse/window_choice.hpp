// Chooses the tasks of a long queue that the next plan places one by one.
#pragma once

#include <set>

#include "scheduler/queue/coarse/service_order.hpp"
#include "scheduler/queue/state/window.hpp"

namespace blomers::queue {

struct WindowChoice {
  Window window;
  std::set<std::size_t> cut_rows;           ///< the slots for which more tasks are ready than the window has
  Timestamp next_start = Timestamp::max();  ///< of the jobs that may not start yet
};

/// In the order of service, each kind of task gets enough ready copies to fill its slots twice. So a kind
/// that waits for GPUs, say, hides none that could run beside it. Beyond that, about `size` tasks are shared
/// out, half to ready tasks and half to those that follow them.
WindowChoice choose_window(std::span<const QueuedJob* const> jobs, std::span<const Slice> order,
                           const Queue& queue, TaskKinds& kinds, Timestamp origin, int size);

}  // namespace blomers::queue
