// Gives a start and an end to each job that a schedule's placements do not cover.
#pragma once

#include "scheduler/queue/coarse/service_order.hpp"

namespace blomers::queue {

/// Books all the queue's work, in `order`, and completes the schedule's plan from that. Gives the jobs of the
/// window that have tasks outside the placements.
std::set<JobId> plan_coarsely(std::span<const QueuedJob* const> jobs, std::span<const Slice> order,
                              TaskKinds& kinds, const RoughTimes& times, Schedule& schedule);

}  // namespace blomers::queue
