// A node's entry in nodes.list. It is written as text, since a tree would cost more than reading the report.
#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "planner/model/pool.hpp"
#include "scheduler/nodes/node_registry.hpp"

namespace blomers::nodes {

/// What our running tasks and reservations hold of one node.
struct Held {
  int tasks = 0;
  model::Sizes sizes;
  std::set<std::string> gpu_ids;
  int unnamed_gpus = 0;  ///< of tasks that were given no particular ones
};

using HeldByNode = std::unordered_map<std::string, Held>;

/// The member "held".
std::string held_json(const Held& held);

/// Without "held" and "alert". `planned` is the node as a plan would see it now.
std::string entry_json(const LiveNode& node, const model::Node& planned, bool is_dedicated,
                       const NodeRegistry& registry);

}  // namespace blomers::nodes
