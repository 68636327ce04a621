// The registry, the queue and the plan as the rules for alerts read them.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "scheduler/alerts/detection/readings.hpp"
#include "scheduler/execution/attempts.hpp"
#include "scheduler/nodes/node_registry.hpp"

namespace blomers::service {

/// Of each kind of trouble, so many jobs are looked at. It bounds the work, however long the queue is.
constexpr std::size_t most_jobs_of_a_kind = 200;

/// It points into the node's reports, so it is valid only until the next arrives.
alerts::NodeReading node_reading(const nodes::LiveNode& node, const nodes::NodeRegistry& registry);

/// The names of the nodes on which our tasks hold anything.
std::set<std::string> busy_nodes(const queue::Queue& queue);

/// Of the jobs that are in trouble, that run towards a deadline, that have recently `failed`, or that are
/// `watched`.
std::vector<alerts::JobReading> job_readings(const PersistentQueue& jobs, const Attempts& attempts,
                                             Timestamp now, std::span<const queue::JobId> failed,
                                             std::span<const queue::JobId> watched);

}  // namespace blomers::service
