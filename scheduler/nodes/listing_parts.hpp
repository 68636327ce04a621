// The members of a node in nodes.list that tell of its GPUs, its drains and what our tasks hold.
#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "core/json_fwd.hpp"
#include "planner/model/pool.hpp"

namespace blomers::nodes {

/// What our running tasks and reservations hold of one node.
struct Held {
  int tasks = 0;
  model::Sizes sizes;
  std::set<std::string> gpu_ids;
  int unnamed_gpus = 0;  ///< of tasks that were given no particular ones
};

using HeldByNode = std::unordered_map<std::string, Held>;

Json to_json(const Held& held);

/// Adds "gpus" and "drains", and the count of GPUs to "offered" if that is there.
void add_gpus_and_drains(const model::Node& planned, Json& node);

}  // namespace blomers::nodes
