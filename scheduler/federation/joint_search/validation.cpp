#include "scheduler/federation/joint_search/validation.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "core/error.hpp"
#include "planner/search/builder/precedence.hpp"

namespace blomers::federation {
namespace {

constexpr double largest_time = 1e12;
constexpr double largest_amount = 1e19;
constexpr double most_cores = 1e6;
/// The planner keeps tables of shapes by nodes.
constexpr std::size_t largest_table = 10'000'000;
constexpr std::size_t most_resources = 64;

void require(bool holds, const char* what) {
  if (!holds) throw InputError(std::string("the problem has a fault in its ") + what);
}

bool within(double value, double low, double high) {
  return value >= low && value <= high;
}

bool all_within(const std::vector<double>& values, double low, double high) {
  return std::ranges::all_of(values, [=](double value) { return within(value, low, high); });
}

bool indexes(model::Index index, std::size_t size) {
  return index >= 0 && static_cast<std::size_t>(index) < size;
}

bool all_index(const std::vector<model::Index>& list, std::size_t size) {
  return std::ranges::all_of(list, [=](model::Index index) { return indexes(index, size); });
}

bool are_amounts(const model::Amounts& amounts) {
  return amounts.size() <= most_resources && all_within(amounts, 0, largest_amount);
}

bool is_capacity(const model::Capacity& steps) {
  return !steps.empty() && steps.front().from == 0 && steps.back().from <= largest_time &&
         std::ranges::is_sorted(steps, {}, &model::CapacityStep::from) &&
         std::ranges::all_of(steps, are_amounts, &model::CapacityStep::amounts);
}

void check_nodes(const model::Problem& problem) {
  const auto sites = static_cast<std::size_t>(problem.site_count);
  require(within(problem.site_count, 1, static_cast<double>(problem.nodes.size()) + 1) &&
              (problem.links.empty() || problem.links.size() == sites * sites),
          "sites");
  for (const auto& link : problem.links)
    require(link.bandwidth >= 1e-3 && within(link.latency, 0, largest_time), "links");
  for (const auto& node : problem.nodes)
    require(is_capacity(node.capacity) && within(node.speed, 1e-6, 1e6) && indexes(node.site, sites) &&
                node.bandwidth >= 1e-3,
            "nodes");
  require(problem.pool_capacity.empty() || is_capacity(problem.pool_capacity), "pool's resources");
  for (const auto& set : problem.node_sets) {
    require(all_index(set.nodes, problem.nodes.size()) &&
                std::ranges::adjacent_find(set.nodes, std::greater_equal{}) == set.nodes.end() &&
                (set.preference.empty() || set.preference.size() == set.nodes.size()) &&
                all_within(set.preference, 0, 1),
            "sets of nodes");
  }
}

void check_tasks(const model::Problem& problem) {
  require(
      !problem.tasks.empty() &&
          std::max(problem.shapes.size(), problem.node_sets.size()) * problem.nodes.size() <= largest_table,
      "size");
  for (const auto& shape : problem.shapes) {
    require(indexes(shape.node_set, problem.node_sets.size()) && !shape.demand.empty() &&
                within(shape.demand[0], 1, most_cores) && are_amounts(shape.demand) &&
                are_amounts(shape.pool_demand) &&
                within(shape.node_count, 1, static_cast<double>(problem.nodes.size())) &&
                within(shape.max_cores, 0, most_cores) && within(shape.serial, 0, 1),
            "shapes");
  }
  for (const auto& gate : problem.gates) {
    require(all_index(gate.tasks, problem.tasks.size()) &&
                (gate.bytes.empty() || gate.bytes.size() == gate.tasks.size()) &&
                all_within(gate.bytes, 0, largest_amount),
            "gates");
  }
  require(all_within(problem.durations, 0, largest_time), "durations");
  for (const auto& task : problem.tasks) {
    require(indexes(task.job, problem.jobs.size()) && indexes(task.shape, problem.shapes.size()) &&
                within(task.estimate, 0, largest_time) && all_index(task.after, problem.gates.size()),
            "tasks");
    const std::size_t nodes = problem.node_sets[problem.shapes[task.shape].node_set].nodes.size();
    require(task.durations == model::none ||
                (task.durations >= 0 && task.durations + nodes <= problem.durations.size()),
            "durations");
  }
}

void check_jobs(const model::Problem& problem) {
  const auto is_time = [](model::Time time) {
    return time == model::never || within(time, -largest_time, largest_time);
  };
  for (const auto& job : problem.jobs) {
    require(indexes(job.user, std::max<std::size_t>(problem.users.size(), 1)) &&
                within(job.release, 0, largest_time) && is_time(job.deadline) && is_time(job.promised_end) &&
                within(job.age, 0, largest_time),
            "jobs");
  }
  for (const auto& user : problem.users)
    require(within(user.share, 1e-9, 1e9) && within(user.usage, 0, largest_amount), "users");
  require(problem.policy >= model::Policy::earliest_end && problem.policy <= model::Policy::least_slowdown,
          "policy");
  std::set<model::Index> begun;
  for (const auto& run : problem.running) {
    require(indexes(run.task, problem.tasks.size()) && begun.insert(run.task).second &&
                std::ssize(run.nodes) == problem.shape_of(run.task).node_count &&
                all_index(run.nodes, problem.nodes.size()) && within(run.start, -largest_time, run.end) &&
                run.end <= largest_time && within(run.cores, 0, most_cores),
            "running tasks");
  }
}

/// A topological order leaves out the tasks on a cycle. The copy has none running, which it would also omit.
void check_order(const model::Problem& problem) {
  model::Problem graph;
  graph.tasks = problem.tasks;
  graph.gates = problem.gates;
  require(planner::Precedence(graph).order().size() == graph.tasks.size(), "order, which has a cycle");
}

void check_earlier(const model::Problem& problem, const model::Plan& plan) {
  if (plan.placements.empty()) return;
  require(plan.placements.size() == problem.tasks.size() && all_index(plan.other_nodes, problem.nodes.size()),
          "earlier plan");
  for (model::Index task = 0; task < std::ssize(plan.placements); ++task) {
    const model::Placement& place = plan.placements[task];
    if (!place.placed()) continue;
    const int others = problem.shape_of(task).node_count - 1;
    require(
        indexes(place.node, problem.nodes.size()) && within(place.start, -largest_time, largest_time) &&
            within(place.end, -largest_time, largest_time) && within(place.cores, 0, most_cores) &&
            (others == 0 || within(place.others, 0, static_cast<double>(plan.other_nodes.size()) - others)),
        "earlier plan");
  }
}

}  // namespace

void validate(const SearchInput& input) {
  check_nodes(input.problem);
  check_tasks(input.problem);
  check_jobs(input.problem);
  check_order(input.problem);
  check_earlier(input.problem, input.earlier);
}

}  // namespace blomers::federation
