// The registry and the plan as the rules for alerts read them.
#pragma once

#include <vector>

#include "scheduler/alerts/detection/readings.hpp"
#include "scheduler/execution/attempts.hpp"
#include "scheduler/nodes/node_registry.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::service {

/// Without the drained nodes, which someone is already working on.
std::vector<alerts::NodeReading> node_readings(const nodes::NodeRegistry& registry,
                                               const queue::Schedule& schedule);

std::vector<alerts::JobReading> job_readings(const queue::Schedule& schedule);

std::vector<alerts::StuckReading> stuck_readings(const queue::Queue& queue, const Attempts& attempts);

}  // namespace blomers::service
