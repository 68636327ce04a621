// Joins the far-off work of a coarse plan into few enough blocks to draw.
#pragma once

#include <vector>

#include "scheduler/queue/coarse/task_kinds.hpp"

namespace blomers::queue {

/// Some copies of one task, as they were booked.
struct Booking {
  const QueuedJob* job = nullptr;
  std::size_t task = 0;
  int copies = 0;
  std::size_t node_set = 0;
  double start = 0;
  double end = 0;
  double core_time = 0;
};

/// Sets the plan's blocks and node sets. `bookings` are in the order of service.
void add_blocks(const std::vector<Booking>& bookings, const TaskKinds& kinds, model::PlanRecord& plan);

}  // namespace blomers::queue
