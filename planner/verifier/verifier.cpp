#include "planner/verifier/verifier.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "planner/verifier/faults.hpp"

namespace blomers::verifier {
namespace {

using model::Index;
using model::Placement;
using model::Problem;
using model::Time;

bool well_formed(const Problem& problem, const model::Plan& plan, Index task) {
  const Placement& place = plan.placements[task];
  if (!place.placed()) return true;
  const auto is_node = [&](Index node) { return node >= 0 && node < std::ssize(problem.nodes); };
  if (!is_node(place.node) || !std::isfinite(place.start + place.end + place.cores)) return false;
  const std::ptrdiff_t others = problem.shape_of(task).node_count - 1;
  if (others == 0) return true;
  if (place.others < 0 || place.others + others > std::ssize(plan.other_nodes)) return false;
  const auto first = plan.other_nodes.begin() + place.others;
  return std::all_of(first, first + others, is_node);
}

void check_form(const Problem& problem, const model::Plan& plan, Faults& faults) {
  if (plan.placements.size() != problem.tasks.size()) {
    faults.add(Fault::Kind::malformed, model::none, "has {} placements for {} tasks", plan.placements.size(),
               problem.tasks.size());
    return;
  }
  for (Index task = 0; task < std::ssize(problem.tasks); ++task) {
    if (!well_formed(problem, plan, task))
      faults.add(Fault::Kind::malformed, task, "has no such node or time");
  }
}

void check_started(const Subject& subject, Faults& faults) {
  for (const Problem::Running& running : subject.problem.running) {
    const Placement& place = subject.plan.placements[running.task];
    if (subject.plan.nodes_of(subject.problem, running.task) != running.nodes ||
        place.cores != running.cores || std::abs(place.start - running.start) > tolerance(running.start) ||
        std::abs(place.end - running.end) > tolerance(running.end)) {
      faults.add(Fault::Kind::moved, running.task, "has started, but is not where it runs");
    }
  }
}

/// The time on the slowest of its nodes with the least cores. None if it may not use those nodes.
std::optional<Time> check_nodes(const Subject& subject, Index task, Faults& faults) {
  const Problem& problem = subject.problem;
  const Problem::Task& wanted = problem.tasks[task];
  const std::vector<Index>& allowed = problem.node_set_of(task).nodes;
  std::vector<Index> nodes = subject.plan.nodes_of(problem, task);
  std::ranges::sort(nodes);
  if (const auto twice = std::ranges::adjacent_find(nodes); twice != nodes.end()) {
    faults.add(Fault::Kind::node, task, "holds node {} twice", *twice);
  }
  Time slowest = 0;
  for (const Index node : nodes) {
    const auto found = std::ranges::lower_bound(allowed, node);
    if (found == allowed.end() || *found != node) {
      faults.add(Fault::Kind::node, task, "may not use node {}", node);
      return std::nullopt;
    }
    slowest = std::max(slowest, wanted.durations == model::none
                                    ? wanted.estimate / problem.nodes[node].speed
                                    : problem.durations[wanted.durations + (found - allowed.begin())]);
  }
  return slowest;
}

void check_task(const Subject& subject, Index task, Faults& faults) {
  const Problem& problem = subject.problem;
  const Placement& place = subject.plan.placements[task];
  const Problem::Shape& shape = problem.shape_of(task);
  const Time release = std::max(0.0, problem.jobs[problem.tasks[task].job].release);
  if (before(place.start, release)) {
    faults.add(Fault::Kind::release, task, "starts at {}, before its job may at {}", place.start, release);
  }
  const double least = shape.demand.empty() ? 0 : shape.demand[0];
  const bool more =
      place.cores > least && place.cores <= shape.max_cores && place.cores == std::floor(place.cores);
  if (place.cores != least && !more) {
    faults.add(Fault::Kind::cores, task, "has {} cores, outside its range", place.cores);
    return;
  }
  const std::optional<Time> base = check_nodes(subject, task, faults);
  if (!base) return;
  const Time duration =
      more ? *base * shape.serial + *base * (1 - shape.serial) * least / place.cores : *base;
  if (std::abs(place.end - place.start - duration) > tolerance(place.end)) {
    faults.add(Fault::Kind::duration, task, "takes {} there, not {}", duration, place.end - place.start);
  }
}

void check_totals(const model::Plan& plan, Faults& faults) {
  Time last = 0;
  for (const Placement& place : plan.placements) {
    if (place.placed()) last = std::max(last, place.end);
  }
  if (!std::isfinite(plan.makespan) || std::abs(plan.makespan - last) > tolerance(last)) {
    faults.add(Fault::Kind::makespan, model::none, "gives a makespan of {}, but ends at {}", plan.makespan,
               last);
  }
  if (!std::isfinite(plan.lower_bound) || before(last, plan.lower_bound)) {
    faults.add(Fault::Kind::bound, model::none, "ends at {}, before its lower bound of {}", last,
               plan.lower_bound);
  }
}

}  // namespace

std::vector<Fault> verify(const Problem& problem, const model::Plan& plan) {
  Faults faults;
  check_form(problem, plan, faults);
  if (!faults.empty()) return std::move(faults).list();

  Subject subject{problem, plan, std::vector<bool>(problem.tasks.size())};
  for (const Problem::Running& running : problem.running) subject.started[running.task] = true;
  check_started(subject, faults);
  for (Index task = 0; task < std::ssize(problem.tasks); ++task) {
    if (plan.placements[task].placed() && !subject.started[task]) check_task(subject, task, faults);
  }
  check_order(subject, faults);
  check_capacity(subject, faults);
  check_totals(plan, faults);
  return std::move(faults).list();
}

void require_valid(const Problem& problem, const model::Plan& plan) {
  const std::vector<Fault> faults = verify(problem, plan);
  if (!faults.empty())
    throw Error("the planner made an invalid plan, which is a bug: " + faults.front().text);
}

}  // namespace blomers::verifier
