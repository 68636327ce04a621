#include "planner/search/ruin_recreate/partial_plan.hpp"

#include <algorithm>

namespace blomers::planner {

PartialPlan::PartialPlan(const Instance& instance)
    : instance_(instance), bookings_(instance), occupants_(instance.node_count()) {}

void PartialPlan::load(const model::Plan& plan, std::vector<Time> job_dues) {
  plan_ = plan;
  job_dues_ = std::move(job_dues);
  bookings_.hold_all(plan);
  for (std::vector<Occupant>& occupants : occupants_) occupants.clear();
  positions_.assign(instance_.task_count(), none);
  for (Index task = 0; task < instance_.task_count(); ++task) {
    if (movable(task)) add_occupant(task);
  }
}

void PartialPlan::postpone(const std::vector<Time>& job_dues) {
  for (std::size_t job = 0; job < job_dues.size(); ++job)
    job_dues_[job] = std::max(job_dues_[job], job_dues[job]);
}

bool PartialPlan::movable(Index task) const {
  return at(task).placed() && at(task).others == none && !instance_.precedence().running(task);
}

void PartialPlan::add_occupant(Index task) {
  const model::Placement& placement = at(task);
  positions_[task] = static_cast<Index>(occupants_[placement.node].size());
  occupants_[placement.node].push_back(
      {static_cast<float>(placement.start), static_cast<float>(placement.end), task});
}

void PartialPlan::remove(Index task) {
  bookings_.release(task, at(task));
  std::vector<Occupant>& occupants = occupants_[at(task).node];
  positions_[occupants.back().task] = positions_[task];
  occupants[positions_[task]] = occupants.back();
  occupants.pop_back();
  positions_[task] = none;
}

void PartialPlan::insert(Index task, const model::Placement& placement) {
  plan_.placements[task] = placement;
  bookings_.hold(task, placement, placement.node);
  add_occupant(task);
}

void PartialPlan::gather_slack(Index node, Time time, Time reach) {
  sliding_.clear();
  const auto middle = static_cast<float>(time);
  for (const auto& [start, end, task] : occupants_[node]) {
    const float distance = start + end < 2 * middle ? middle - start : end - middle;
    if (end > time - reach && start < time + reach) sliding_.emplace_back(distance, task);
  }
  std::ranges::sort(sliding_, std::greater{});
  steps_ += std::ssize(occupants_[node]) / 2 + 20 * std::ssize(sliding_);
  for (const auto& [distance, task] : sliding_) slide(task, time, reach);
}

void PartialPlan::slide(Index task, Time time, Time reach) {
  model::Placement placement = at(task);
  const Time duration = instance_.duration(task, placement.node, placement.cores);
  const bool earlier = placement.start + placement.end < 2 * time;
  const Time furthest = earlier ? std::max(ready(task, placement.node), placement.start - reach)
                                : std::min(due(task, placement.node) - duration, placement.start + reach);
  if (std::abs(furthest - placement.start) <= time_grain) return;
  remove(task);
  const model::Placement wanted{placement.node, none, furthest, furthest + duration, placement.cores};
  const Time start = earlier ? bookings_.earliest(task, wanted, placement.start)
                             : bookings_.latest(task, wanted, placement.start);
  if (start != never) placement = {placement.node, none, start, start + duration, placement.cores};
  insert(task, placement);
}

Time PartialPlan::ready(Index task, Index node) {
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

Time PartialPlan::due(Index task, Index node) {
  const model::Problem& problem = instance_.problem();
  Time due = job_due(task);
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
