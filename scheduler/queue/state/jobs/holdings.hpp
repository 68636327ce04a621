// What tasks hold of their nodes and of the pool.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "planner/model/pool.hpp"

namespace blomers::queue {

/// What a task holds on each of its nodes, or a sum of such.
struct Demand {
  model::Sizes sizes;
  model::Resources resources;

  void add(const Demand& other, int times = 1);
};

struct Holdings {
  std::unordered_map<std::string, Demand> by_node;  ///< only the nodes on which something is held
  Demand in_pool;                                   ///< counts a task once, however many nodes it has

  /// Negative `times` give back.
  void add(const std::vector<std::string>& nodes, const Demand& demand, int times = 1);
  void add(const Holdings& other);
};

}  // namespace blomers::queue
