#include "planner/search/reorder/subproblem.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

constexpr std::size_t most_arcs = 100'000;

/// A dependency between a task that moves and one that does not becomes a release or a due time.
void add_dependencies(const Instance& instance, const model::Plan& plan, Subproblem& part) {
  std::vector<Index> numbers(instance.task_count(), none);
  for (Index number = 0; number < part.size(); ++number) numbers[part.tasks[number]] = number;
  const auto add = [&](Index earlier, Index later) {
    const Index from = numbers[earlier];
    const Index to = numbers[later];
    if (from != none && to != none) {
      part.neighbours[0][to].push_back(from);
      part.neighbours[1][from].push_back(to);
    } else if (to != none) {
      part.release[to] = std::max(part.release[to], plan.placements[earlier].end);
    } else if (from != none && plan.placements[later].placed()) {
      part.due[from] = std::min(part.due[from], plan.placements[later].start);
    }
  };
  for (Index gate = 0; gate < std::ssize(instance.problem().gates); ++gate) {
    for (const Index later : instance.precedence().waiters(gate)) {
      for (const Index earlier : instance.problem().gates[gate].tasks) add(earlier, later);
    }
  }
}

}  // namespace

bool has_too_many_arcs(const Instance& instance) {
  std::size_t arcs = 0;
  for (Index gate = 0; gate < std::ssize(instance.problem().gates); ++gate)
    arcs += instance.problem().gates[gate].tasks.size() * instance.precedence().waiters(gate).size();
  return arcs > most_arcs;
}

std::optional<Subproblem> make_subproblem(const Instance& instance, const model::Plan& plan,
                                          const Target& target, const std::vector<char>& movable) {
  if (has_too_many_arcs(instance)) return std::nullopt;
  const model::Problem& problem = instance.problem();
  std::vector<char> in_target(problem.jobs.size());
  for (const Index job : target.jobs) in_target[job] = 1;

  Subproblem part;
  for (const Index task : instance.precedence().order()) {
    const model::Placement& placement = plan.placements[task];
    if (!placement.placed()) continue;
    if (movable[task] != 0) {
      part.tasks.push_back(task);
    } else if (in_target[problem.tasks[task].job] != 0 && placement.end >= target.end - time_grain) {
      return std::nullopt;
    }
  }
  std::ranges::stable_sort(part.tasks, {}, [&](Index task) { return plan.placements[task].start; });
  for (const Index task : part.tasks) {
    part.release.push_back(instance.release(task));
    part.due.push_back(target.dues[problem.tasks[task].job]);
    part.in_target.push_back(in_target[problem.tasks[task].job]);
  }
  if (std::ranges::count(part.in_target, 1) == 0) return std::nullopt;
  for (auto& side : part.neighbours) side.resize(part.tasks.size());
  add_dependencies(instance, plan, part);
  return part;
}

void move_tasks(std::span<const Index> tasks, std::span<const Time> starts, model::Plan& plan) {
  for (std::size_t number = 0; number < tasks.size(); ++number) {
    model::Placement& placement = plan.placements[tasks[number]];
    placement.end = starts[number] + (placement.end - placement.start);
    placement.start = starts[number];
  }
  plan.makespan = 0;
  for (const model::Placement& placement : plan.placements)
    plan.makespan = std::max(plan.makespan, placement.end);
}

}  // namespace blomers::planner
