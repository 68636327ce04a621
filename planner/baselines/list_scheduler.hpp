// A plan that a baseline is making, and the tasks that it may place next.
#pragma once

#include <functional>
#include <set>

#include "planner/genetic/work_budget.hpp"
#include "planner/model/request.hpp"
#include "planner/search/builder/builder.hpp"

namespace blomers::planner::baselines {

class Draft {
 public:
  /// A task's place in line, asked once its predecessors are placed. Lower is sooner.
  using Key = std::function<double(Index task)>;
  using Line = std::set<std::pair<double, Index>>;

  Draft(const Instance& instance, const model::Request& request);

  const Instance& instance() const { return instance_; }
  Builder& builder() { return builder_; }
  WorkBudget& effort() { return effort_; }

  /// Starts an empty plan.
  void begin(Key key);

  /// Whether tasks are in line, and there is time to choose well.
  bool goes_on() { return !line_.empty() && has_time(); }
  bool has_time(std::int64_t steps = 1) { return effort_.spend(steps + builder_.take_steps()); }

  const Line& line() const { return line_; }
  Index first() const { return line_.begin()->second; }
  bool in_line(Index task) const { return line_.contains({keys_[task], task}); }

  /// Takes the task out of line, placed or not. Gives those that join the line in consequence.
  const std::vector<Index>& place(Index task, const Slot& slot);

  /// Places what is left, in haste.
  const model::Plan& finish();

 private:
  void admit_ready();

  const Instance& instance_;
  Builder builder_;
  WorkBudget effort_;
  Key key_;
  std::vector<double> keys_;
  Line line_;
  std::vector<Index> joined_;
};

}  // namespace blomers::planner::baselines
