#include "scheduler/planner/pools/draft.hpp"

#include <algorithm>

namespace blomers::planner {

Draft::Draft(const Instance& instance)
    : instance_(instance), bookings_(instance), tenants_(instance.node_count()) {}

void Draft::load(const model::Plan& plan, std::vector<Time> job_dues) {
  plan_ = plan;
  job_dues_ = std::move(job_dues);
  bookings_.hold_all(plan);
  for (std::vector<Tenant>& tenants : tenants_) tenants.clear();
  positions_.assign(instance_.task_count(), none);
  for (Index task = 0; task < instance_.task_count(); ++task) {
    if (movable(task)) enrol(task);
  }
}

bool Draft::movable(Index task) const {
  return at(task).placed() && at(task).others == none && !instance_.precedence().running(task);
}

void Draft::enrol(Index task) {
  const model::Placement& placement = at(task);
  positions_[task] = static_cast<Index>(tenants_[placement.node].size());
  tenants_[placement.node].push_back(
      {static_cast<float>(placement.start), static_cast<float>(placement.end), task});
}

void Draft::lift(Index task) {
  bookings_.release(task, at(task));
  std::vector<Tenant>& tenants = tenants_[at(task).node];
  positions_[tenants.back().task] = positions_[task];
  tenants[positions_[task]] = tenants.back();
  tenants.pop_back();
  positions_[task] = none;
}

void Draft::put(Index task, const model::Placement& placement) {
  plan_.placements[task] = placement;
  bookings_.hold(task, placement, placement.node);
  enrol(task);
}

Time Draft::ready(Index task, Index node) {
  const model::Problem& problem = instance_.problem();
  Time ready = instance_.release(task);
  for (const Index gate : problem.tasks[task].after) {
    const auto& [senders, bytes] = problem.gates[gate];
    for (std::size_t i = 0; i < senders.size(); ++i) {
      const model::Placement& sender = at(senders[i]);
      ready = std::max(ready,
                       sender.end + (bytes.empty() ? 0 : problem.transfer_time(bytes[i], sender.node, node)));
    }
    steps_ += std::ssize(senders);
  }
  return ready;
}

Time Draft::due(Index task, Index node) {
  const model::Problem& problem = instance_.problem();
  Time due = job_dues_[problem.tasks[task].job];
  for (const auto& [gate, bytes] : instance_.precedence().feeds(task)) {
    const std::span<const Index> waiters = instance_.precedence().waiters(gate);
    for (const Index index : waiters) {
      const model::Placement& waiter = at(index);
      if (!waiter.placed()) continue;
      due = std::min(due, waiter.start - (bytes > 0 ? problem.transfer_time(bytes, node, waiter.node) : 0));
    }
    steps_ += std::ssize(waiters);
  }
  return due;
}

}  // namespace blomers::planner
