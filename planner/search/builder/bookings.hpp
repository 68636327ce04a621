// What is free on every node and in the pool, given the tasks booked so far.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "planner/model/plan.hpp"
#include "planner/search/builder/instance.hpp"

namespace blomers::planner {

/// It knows resources, and nothing of precedence. Running tasks are booked from the start.
class Bookings {
 public:
  explicit Bookings(const Instance& instance);

  /// Forgets all but the running tasks.
  void clear();

  /// Books a task's room on one of its nodes. The room in the pool goes with the first node.
  void hold(Index task, const model::Placement& placement, Index node);
  void release(Index task, const model::Placement& placement);
  void hold_all(const model::Plan& plan);

  /// The first start from `wanted.start` to `limit` at which the node and the pool have room for as long as
  /// `wanted` lasts, or never.
  Time earliest(Index task, const model::Placement& wanted, Time limit);

  /// The last start from `limit` to `wanted.start`, or never.
  Time latest(Index task, const model::Placement& wanted, Time limit);

  /// The first time from `from` to `limit` at which the node has a core idle, or never.
  Time first_idle(Index node, Time from, Time limit);

  /// A node's, or the pool's for the index after the last node.
  const Timeline& timeline(Index place) const { return timelines_[place]; }

  /// What the task holds on a node. It lasts until the next call.
  Units demand(Index task, double cores);

  /// From now on gaps that were once too short for a shape are not looked at again.
  void use_fast_mode() { fast_mode_ = true; }

  /// The work done since the last call, in the steps of `WorkBudget`.
  std::int64_t take_steps() { return std::exchange(steps_, 0); }

 private:
  /// From `from` to `until`, a node has no gap for a shape that is longer than `longest_gap`. That
  /// stays true while tasks are only added, and spares long timelines from being read again.
  struct GapCache {
    Time from = 0;
    Time until = 0;
    Time longest_gap = 0;
  };

  Time earliest_on_node(Index task, const model::Placement& wanted, Time from, Time limit);
  Time earliest_in(const Timeline& timeline, Units demand, GapCache* gap_cache, Time from, Time duration,
                   Time limit);
  GapCache* gap_cache(Index shape, Index place);

  const Instance& instance_;
  std::vector<Timeline> vacant_;  ///< the nodes' and then the pool's, with the running tasks alone
  std::vector<Timeline> timelines_;
  std::vector<GapCache> gap_caches_;  ///< by shape and timeline; empty if it would not pay
  bool only_added_ = true;
  bool fast_mode_ = false;
  std::vector<double> widened_demand_;
  std::vector<double> one_core_;
  std::int64_t steps_ = 0;
};

}  // namespace blomers::planner
