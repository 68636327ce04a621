// The precedence graph in both directions, and in an order that respects it.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "planner/search/builder/timeline.hpp"

namespace blomers::planner {

/// A running task waits for nothing any more.
class Precedence {
 public:
  struct Feed {
    Index gate;
    double bytes;  ///< sent to each task that waits at the gate
  };

  explicit Precedence(const model::Problem& problem);

  bool running(Index task) const { return running_[task] != 0; }

  /// The gates that wait for a task.
  std::span<const Feed> feeds(Index task) const {
    return {feeds_.data() + first_feed_[task], feeds_.data() + first_feed_[task + 1]};
  }

  /// The tasks that wait at a gate.
  std::span<const Index> waiters(Index gate) const {
    return {waiters_.data() + first_waiter_[gate], waiters_.data() + first_waiter_[gate + 1]};
  }

  /// The tasks that are not running, each after its predecessors.
  const std::vector<Index>& order() const { return order_; }

  /// Whether any task sends data to another.
  bool has_transfers() const { return has_transfers_; }

  /// The forward pass of the critical path method, without transfers. `end_of(task, start)` gives the end
  /// of each task in `order`, from its release or the last end of a predecessor.
  template <class EndOf>
  void pass_forward(const model::Problem& problem, EndOf end_of) const {
    std::vector<Time> gate_ends(problem.gates.size());
    const auto end_at = [&](Index task, Time end) {
      for (const Feed& feed : feeds(task)) gate_ends[feed.gate] = std::max(gate_ends[feed.gate], end);
    };
    for (const auto& run : problem.running) end_at(run.task, run.end);
    for (const Index task : order_) {
      Time start = std::max(problem.jobs[problem.tasks[task].job].release, 0.0);
      for (const Index gate : problem.tasks[task].after) start = std::max(start, gate_ends[gate]);
      end_at(task, end_of(task, start));
    }
  }

 private:
  void index_feeds(const model::Problem& problem);
  void index_waiters(const model::Problem& problem);

  std::vector<char> running_;
  std::vector<Index> first_feed_;
  std::vector<Feed> feeds_;
  std::vector<Index> first_waiter_;
  std::vector<Index> waiters_;
  std::vector<Index> order_;
  bool has_transfers_ = false;
};

/// Tracks which tasks become ready as others finish (Kahn's topological sort).
class Frontier {
 public:
  /// At first only the running tasks are done.
  Frontier(const model::Problem& problem, const Precedence& precedence);

  void finish(Index task);

  /// A task whose predecessors are all done and that was not given before, or none.
  Index take_ready() { return taken_ < ready_.size() ? ready_[taken_++] : none; }

 private:
  void open(Index gate);

  const Precedence* precedence_;
  std::vector<Index> missing_tasks_;  ///< by gate
  std::vector<Index> closed_gates_;   ///< by task
  std::vector<Index> ready_;
  std::size_t taken_ = 0;
};

}  // namespace blomers::planner
