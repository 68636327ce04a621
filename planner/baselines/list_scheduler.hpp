// The list scheduling that all baselines share: a growing plan, and the queue of ready tasks.
#pragma once

#include <functional>
#include <set>

#include "planner/genetic/work_budget.hpp"
#include "planner/model/request.hpp"
#include "planner/search/builder/builder.hpp"

namespace blomers::planner::baselines {

class ListScheduler {
 public:
  /// A task's priority in the queue, asked once its predecessors are placed. Lower is sooner.
  using Key = std::function<double(Index task)>;
  using ReadyQueue = std::set<std::pair<double, Index>>;

  ListScheduler(const Instance& instance, const model::Request& request);

  const Instance& instance() const { return instance_; }
  Builder& builder() { return builder_; }
  WorkBudget& budget() { return budget_; }

  /// Starts an empty plan.
  void begin(Key key);

  /// Whether tasks are ready, and there is time left.
  bool should_continue() { return !queue_.empty() && has_time(); }
  bool has_time(std::int64_t steps = 1) { return budget_.spend(steps + builder_.take_steps()); }

  const ReadyQueue& queue() const { return queue_; }
  Index first() const { return queue_.begin()->second; }
  bool is_queued(Index task) const { return queue_.contains({keys_[task], task}); }

  /// Takes the task out of the queue, placed or not. Returns the tasks that then become ready.
  const std::vector<Index>& place(Index task, const Slot& slot);

  /// Places what is left, in fast mode.
  const model::Plan& finish();

 private:
  void admit_ready();

  const Instance& instance_;
  Builder builder_;
  WorkBudget budget_;
  Key key_;
  std::vector<double> keys_;
  ReadyQueue queue_;
  std::vector<Index> joined_;
};

}  // namespace blomers::planner::baselines
