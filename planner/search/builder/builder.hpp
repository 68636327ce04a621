// Builds a plan task by task, inserting each into the first gap that satisfies every constraint.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/search/builder/arrivals.hpp"
#include "planner/search/builder/bookings.hpp"

namespace blomers::planner {

/// A place that a task could take.
struct Slot : model::Placement {
  std::vector<Index> other_nodes;
};

/// A greedy rule: a task takes the slot with the lowest sum of its start and these terms, which are in
/// seconds. The default is the earliest end.
struct PlacementRule {
  double duration_weight = 1;
  double area_weight = 0;     ///< of the duration, times the cores taken beyond the least, over the least
  double load_weight = 0;     ///< of the seconds for which the node's cores would be busy in all
  double dislike_weight = 0;  ///< of the mean duration, on the node that the task likes least
  std::span<const Time> opening_costs;  ///< empty, or by node: for being the first task there
  double cores = 0;                     ///< if set, the number to take from a task's range
  /// If set, an even sample of about so many nodes is tried, and all only if none of them will do.
  std::size_t breadth = 0;
};

class Builder {
 public:
  /// It starts with the running tasks placed. `instance` must outlive it.
  explicit Builder(const Instance& instance);

  /// Starts again.
  void clear();

  /// A task whose predecessors are all placed and that was not given before, or none. Only such
  /// tasks may be asked about. One that is never placed holds back its successors.
  Index take_ready() { return frontier_.take_ready(); }

  /// The task's release or the last end of a predecessor, without transfers.
  Time ready(Index task) const { return arrivals_.ready(task); }

  /// The first place on a node that `Instance::admits`, for a task of one node. `cores` of 0 means
  /// the least. The slot is not `placed()` if there is none.
  Slot earliest(Index task, Index node, Time not_before = 0, double cores = 0);

  /// The first place on `node_count` of these nodes, of which earlier ones are taken first.
  Slot earliest_multi_node(Index task, std::span<const Index> nodes, Time not_before = 0, double cores = 0);

  /// The best place for any kind of task.
  Slot best(Index task, const PlacementRule& rule = {}, Time not_before = 0);

  /// Does nothing for a slot that is not `placed()`.
  void place(Index task, const Slot& slot);

  /// Core-seconds placed on the node from time 0 on, over its cores.
  Time load(Index node) const { return loads_[node]; }

  const model::Plan& plan() const { return plan_; }

  /// Gives up quality for speed until the next `clear`.
  void use_fast_mode() { bookings_.use_fast_mode(); }

  /// The work done since the last call, in the steps of `WorkBudget`.
  std::int64_t take_steps() { return bookings_.take_steps() + std::exchange(steps_, 0); }

 private:
  struct Choice {
    model::Placement placement;
    double score = never;
  };

  void record(Index task, const Slot& slot);
  void record_running();
  double score_beyond_start(Index task, const model::Placement& wanted, const PlacementRule& rule) const;
  void consider(Index task, Index node, const PlacementRule& rule, Time ready, Choice& choice);
  void consider_hosts(Index task, std::size_t stride, const PlacementRule& rule, Time ready, Choice& choice);
  Slot best_multi_node(Index task, std::size_t stride, const PlacementRule& rule, Time not_before);

  const Instance& instance_;
  Bookings bookings_;
  Arrivals arrivals_;
  Frontier first_frontier_;
  Frontier frontier_;
  model::Plan plan_;
  std::vector<Time> loads_;
  std::size_t samples_ = 0;
  std::int64_t steps_ = 0;
};

/// The numbers of cores worth trying for a task rise by doubling to the most that it can use on a
/// node of `node_cores`. Gives the one after `cores`, or 0.
double next_core_count(const model::Problem::Shape& shape, double cores, double node_cores);

}  // namespace blomers::planner
