#include "planner/search/builder/precedence.hpp"

#include <numeric>

namespace blomers::planner {

Precedence::Precedence(const model::Problem& problem) : running_(problem.tasks.size()) {
  for (const auto& running : problem.running) running_[running.task] = 1;
  index_feeds(problem);
  index_waiters(problem);
  Frontier frontier(problem, *this);
  for (Index task = frontier.take_ready(); task != none; task = frontier.take_ready()) {
    order_.push_back(task);
    frontier.finish(task);
  }
}

// Both indexes are counting sorts: count, sum up to each list's end, then fill it from the back.

void Precedence::index_feeds(const model::Problem& problem) {
  first_feed_.resize(problem.tasks.size() + 1);
  for (const auto& gate : problem.gates) {
    for (const Index task : gate.tasks) ++first_feed_[task];
  }
  std::partial_sum(first_feed_.begin(), first_feed_.end(), first_feed_.begin());
  feeds_.resize(first_feed_.back());
  for (Index gate = 0; gate < std::ssize(problem.gates); ++gate) {
    const auto& [tasks, bytes] = problem.gates[gate];
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const double sent = bytes.empty() ? 0 : bytes[i];
      feeds_[--first_feed_[tasks[i]]] = {gate, sent};
      has_transfers_ = has_transfers_ || sent > 0;
    }
  }
}

void Precedence::index_waiters(const model::Problem& problem) {
  first_waiter_.resize(problem.gates.size() + 1);
  for (Index task = 0; task < std::ssize(problem.tasks); ++task) {
    if (running(task)) continue;
    for (const Index gate : problem.tasks[task].after) ++first_waiter_[gate];
  }
  std::partial_sum(first_waiter_.begin(), first_waiter_.end(), first_waiter_.begin());
  waiters_.resize(first_waiter_.back());
  for (auto task = static_cast<Index>(problem.tasks.size()); task-- > 0;) {
    if (running(task)) continue;
    for (const Index gate : problem.tasks[task].after) waiters_[--first_waiter_[gate]] = task;
  }
}

Frontier::Frontier(const model::Problem& problem, const Precedence& precedence) : precedence_(&precedence) {
  for (Index task = 0; task < std::ssize(problem.tasks); ++task) {
    closed_gates_.push_back(static_cast<Index>(problem.tasks[task].after.size()));
    if (closed_gates_.back() == 0 && !precedence.running(task)) ready_.push_back(task);
  }
  for (Index gate = 0; gate < std::ssize(problem.gates); ++gate) {
    missing_tasks_.push_back(static_cast<Index>(problem.gates[gate].tasks.size()));
    if (missing_tasks_.back() == 0) open(gate);
  }
  for (const auto& running : problem.running) finish(running.task);
}

void Frontier::finish(Index task) {
  for (const Precedence::Feed& feed : precedence_->feeds(task)) {
    if (--missing_tasks_[feed.gate] == 0) open(feed.gate);
  }
}

void Frontier::open(Index gate) {
  for (const Index waiter : precedence_->waiters(gate)) {
    if (--closed_gates_[waiter] == 0) ready_.push_back(waiter);
  }
}

}  // namespace blomers::planner
