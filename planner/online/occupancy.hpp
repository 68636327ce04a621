// What the running tasks hold of each node and of the pool, and when they are expected to let go.
#pragma once

#include <span>
#include <vector>

#include "planner/online/uncertain_problem.hpp"

namespace blomers::online {

class Occupancy {
 public:
  struct Run {
    Index task = 0;
    double cores = 1;
    Time start = 0;
    Time mean_end = 0;  ///< as expected at its start, so it may have passed
  };

  /// No task runs at first. `problem` must outlive it.
  explicit Occupancy(const UncertainProblem& problem);

  void add(const Run& run, std::span<const Index> nodes);
  void remove(Index task, std::span<const Index> nodes);

  /// Moves on to `now`, and forgets all bookings.
  void advance(Time now);
  /// When what a node or the pool offers next changes.
  Time next_change() const { return next_change_; }

  bool has_idle_core() const { return idle_nodes_ > 0; }
  /// In the units of the resource table.
  double free_cores(Index node) const { return free_[node * width_]; }
  /// Whether the node has that much free at this moment, whatever is booked.
  bool has_room(Index node, planner::Units demand) const;
  /// Whether its room can only grow: it has no booking, and its offer will not change.
  bool is_unconstrained(Index node) const {
    return !nodes_[node].booked && nodes_[node].next_change == never;
  }

  /// What the node is expected to have free from now on.
  const planner::Timeline& expected(Index node);
  /// Keeps room on a node until the next `advance`.
  void book(Index node, planner::Units demand, Time start, Time end);

  bool pool_has_room(Index shape) const;
  /// Keeps the shape's part of the pool's resources until the next `advance`.
  void book_in_pool(Index shape);

 private:
  struct Node {
    std::vector<Run> runs;
    std::size_t row = 0;  ///< of its offer
    Time next_change = never;
    bool idle = false;
    bool booked = false;
    bool foreseen = false;  ///< whether its entry in `expected_` is up to date
  };

  void count(Index node, planner::Units amounts, double sign);
  void count_in_pool(Index task, double sign);
  void follow_offers();

  const UncertainProblem* problem_;
  std::size_t width_;
  Time now_ = 0;
  Time next_change_ = 0;
  std::vector<Node> nodes_;
  std::vector<double> free_;  ///< by node and resource
  Index idle_nodes_ = 0;
  std::vector<planner::Timeline> expected_;
  std::vector<Index> foreseen_;
  planner::Timeline pool_offer_;
  std::size_t pool_row_ = 0;
  std::vector<double> pool_held_;
  std::vector<double> pool_booked_;
  std::vector<double> buffer_;
  std::vector<std::pair<Time, const Run*>> ends_;
};

}  // namespace blomers::online
