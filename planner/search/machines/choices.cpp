#include "planner/search/machines/choices.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::planner {
namespace {

using model::Index;
using model::Problem;

/// For times that the problem does not itself hold in a table.
constexpr std::size_t most_choices = 1'000'000;

bool has_only_plain_constraints(const Problem& problem) {
  const auto positive = [](double amount) { return amount > 0; };
  const auto steady = [](const Problem::Node& node) { return node.capacity.size() == 1; };
  const auto plain = [&](const Problem::Shape& shape) {
    return !shape.demand.empty() && shape.node_count == 1 && shape.max_cores <= shape.demand[0] &&
           std::ranges::none_of(shape.pool_demand, positive);
  };
  const auto sends = [&](const Problem::Gate& gate) { return std::ranges::any_of(gate.bytes, positive); };
  const auto prefers = [](const Problem::NodeSet& set) { return !set.preference.empty(); };
  return problem.running.empty() && std::ranges::all_of(problem.nodes, steady) &&
         std::ranges::all_of(problem.shapes, plain) && std::ranges::none_of(problem.gates, sends) &&
         std::ranges::none_of(problem.node_sets, prefers);
}

bool has_room(const model::Amounts& capacity, const model::Amounts& demand) {
  for (std::size_t resource = 0; resource < demand.size(); ++resource) {
    if (demand[resource] > (resource < capacity.size() ? capacity[resource] : 0)) return false;
  }
  return true;
}

bool is_whole(model::Time time) {
  return time == std::floor(time);
}

}  // namespace

bool Choices::all_whole() const {
  return std::ranges::all_of(all, is_whole, &Choice::time);
}

Index Choices::find(Index task, Index machine) const {
  const auto choices = of(task);
  const auto found = std::ranges::find(choices, machine, &Choice::machine);
  return found == choices.end() ? model::none : first[task] + static_cast<Index>(found - choices.begin());
}

std::optional<Choices> as_one_task_machines(const Problem& problem) {
  if (problem.tasks.empty() || !has_only_plain_constraints(problem)) return std::nullopt;
  const auto tasks = static_cast<Index>(problem.tasks.size());
  std::size_t size = 0;
  for (Index task = 0; task < tasks; ++task) size += problem.node_set_of(task).nodes.size();
  if (size > std::max(most_choices, problem.durations.size())) return std::nullopt;

  Choices choices{.machine_count = static_cast<Index>(problem.nodes.size())};
  choices.all.reserve(size);
  for (Index task = 0; task < tasks; ++task) {
    const model::Amounts& demand = problem.shape_of(task).demand;
    const std::vector<Index>& nodes = problem.node_set_of(task).nodes;
    const Index table = problem.tasks[task].durations;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const model::Amounts& capacity = problem.nodes[nodes[i]].capacity.front().amounts;
      if (!has_room(capacity, demand)) continue;
      if (capacity.empty() || 2 * demand[0] <= capacity[0]) return std::nullopt;
      choices.all.push_back(
          {nodes[i], table == model::none ? problem.duration(task, nodes[i]) : problem.durations[table + i]});
    }
    choices.close_task();
    if (choices.count(task) == 0) return std::nullopt;
  }
  return choices;
}

model::Time round_up_bound(model::Time bound, const Problem& problem, const Choices& choices) {
  const bool all_whole =
      choices.all_whole() && std::ranges::all_of(problem.jobs, is_whole, &Problem::Job::release);
  return all_whole ? std::ceil(bound * (1 - 1e-12)) : bound;
}

}  // namespace blomers::planner
