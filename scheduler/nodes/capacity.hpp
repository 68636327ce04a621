// From a node's statistics to what a plan may count on there.
#pragma once

#include <optional>

#include "planner/model/pool.hpp"
#include "reports/owner_state.hpp"
#include "scheduler/nodes/measurements.hpp"

namespace blomers::nodes {

/// What our own tasks have lately used on a node. It is in the measurements, but is not outside load.
struct OwnUse {
  double cores = 0;
  Bytes memory;
  double latest_cores = 0;  ///< in the last few seconds

  friend bool operator==(const OwnUse&, const OwnUse&) = default;
};

struct Capacity {
  model::Sizes total;
  double busy_cores = 0;  ///< others' load, which may be part of a core
  Bytes busy_memory;
  Bytes busy_disk;

  /// In whole cores, and never the last one: a node that others keep busy is slow, not useless.
  model::Sizes used_by_others() const;
  /// The share of their full speed at which the remaining cores run, from 0.1 to 1.
  double speed_factor() const;
};

/// Nothing until the node's processors and their use are known.
std::optional<Capacity> estimate_capacity(const Measurements& measurements, const OwnUse& own,
                                          const reports::LatestLoad& latest = {});

/// Whether the difference is worth a new plan. Without this margin, noise would move every planned start.
bool differs_much(const Capacity& planned, const Capacity& now);

}  // namespace blomers::nodes
