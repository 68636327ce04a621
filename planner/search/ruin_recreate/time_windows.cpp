#include "planner/search/ruin_recreate/time_windows.hpp"

#include <algorithm>
#include <ranges>

namespace blomers::planner {
namespace {

/// Limits the tasks that one widening moves. A window that stays too small is widened later.
constexpr std::size_t most_pushed = 256;

}  // namespace

void TimeWindows::measure() {
  const model::Problem& problem = instance_.problem();
  const Precedence& precedence = instance_.precedence();
  first_starts_.resize(problem.tasks.size());
  last_ends_.resize(problem.tasks.size());
  precedence.pass_forward(problem, [&](Index task, Time start) {
    first_starts_[task] = start;
    return partial_.movable(task) ? start + instance_.shortest_duration(task) : partial_.at(task).end;
  });
  std::vector<Time> gates(problem.gates.size(), never);
  for (const Index task : std::views::reverse(precedence.order())) {
    if (!partial_.at(task).placed()) continue;
    Time& end = last_ends_[task] = partial_.job_due(task);
    for (const auto& feed : precedence.feeds(task)) end = std::min(end, gates[feed.gate]);
    const Time start =
        partial_.movable(task) ? end - instance_.shortest_duration(task) : partial_.at(task).start;
    for (const Index gate : problem.tasks[task].after) gates[gate] = std::min(gates[gate], start);
  }
}

void TimeWindows::widen(Index task, Time reach, Random& random, std::vector<Index>& unplaced) {
  const Time ready = partial_.ready(task, partial_.at(task).node);
  const Time due = partial_.due(task, partial_.at(task).node);
  const Time shortest = instance_.shortest_duration(task);
  const Time room_before = ready - first_starts_[task];
  const Time room_after = last_ends_[task] - due;
  if (random.unit() * (due - ready) > shortest) return;
  const Time step = random.unit() * (shortest + reach);
  const bool earlier = random.unit() * (room_before + room_after) < room_before;
  pushed_.clear();
  push(task, earlier ? ready - step : due + step - shortest, unplaced);
  for (std::size_t i = 0; i < std::min(pushed_.size(), most_pushed); ++i) {
    earlier ? push_predecessors(pushed_[i], unplaced) : push_successors(pushed_[i], unplaced);
  }
}

void TimeWindows::push(Index task, Time start, std::vector<Index>& unplaced) {
  if (!partial_.movable(task)) return;
  if (partial_.booked(task)) {
    partial_.remove(task);
    unplaced.push_back(task);
  }
  const Time shortest = instance_.shortest_duration(task);
  model::Placement placement = partial_.at(task);
  placement.start = std::max(first_starts_[task], std::min(start, last_ends_[task] - shortest));
  placement.end = placement.start + shortest;
  partial_.set_times(task, placement);
  pushed_.push_back(task);
}

void TimeWindows::push_predecessors(Index task, std::vector<Index>& unplaced) {
  const model::Problem& problem = instance_.problem();
  const model::Placement& waiter = partial_.at(task);
  for (const Index gate : problem.tasks[task].after) {
    const auto& [senders, bytes] = problem.gates[gate];
    for (std::size_t i = 0; i < senders.size(); ++i) {
      const model::Placement& sender = partial_.at(senders[i]);
      const Time due =
          waiter.start - (bytes.empty() ? 0 : problem.transfer_time(bytes[i], sender.node, waiter.node));
      if (sender.end > due + time_grain)
        push(senders[i], due - instance_.shortest_duration(senders[i]), unplaced);
    }
  }
}

void TimeWindows::push_successors(Index task, std::vector<Index>& unplaced) {
  const model::Placement& sender = partial_.at(task);
  for (const auto& [gate, bytes] : instance_.precedence().feeds(task)) {
    for (const Index next : instance_.precedence().waiters(gate)) {
      const model::Placement& waiter = partial_.at(next);
      if (!waiter.placed()) continue;
      const Time ready = sender.end + instance_.problem().transfer_time(bytes, sender.node, waiter.node);
      if (waiter.start < ready - time_grain) push(next, ready, unplaced);
    }
  }
}

}  // namespace blomers::planner
