#include "planner/search/builder/instance.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>

namespace blomers::planner {
namespace {

/// Past this many entries in lists of hosts, further shapes share the whole list of their node set.
constexpr std::size_t most_listed_hosts = 4'000'000;

/// Mean transfer times are taken over the pairs of at most so many nodes.
constexpr Index most_measured_nodes = 128;

std::span<const Time> listed_durations(const model::Problem& problem, Index task) {
  return {problem.durations.data() + problem.tasks[task].durations, problem.node_set_of(task).nodes.size()};
}

}  // namespace

Instance::Instance(const model::Problem& problem)
    : problem_(problem),
      precedence_(problem),
      node_resources_(problem, &model::Problem::Shape::demand, true),
      pool_resources_(problem, &model::Problem::Shape::pool_demand, false) {
  for (const auto& node : problem.nodes) {
    const std::vector<double> peak = node_resources_.peak(node.capacity);
    peaks_.insert(peaks_.end(), peak.begin(), peak.end());
    cores_.push_back(peak[0] / node_resources_.first_in_units(1));
    speeds_.push_back(node.speed);
  }
  for (const auto& shape : problem.shapes) least_cores_.push_back(shape.demand.empty() ? 0 : shape.demand[0]);
  for (const auto& job : problem.jobs) releases_.push_back(std::max(job.release, 0.0));
  list_hosts();
  if (!problem.durations.empty()) summarise_durations();
  if (precedence_.has_transfers()) measure_routes();
}

bool Instance::large_enough(Index shape, Index node) const {
  return std::ranges::equal(node_resources_.demand(shape), peak(node), std::less_equal{});
}

bool Instance::admits(Index task, Index node) const {
  const std::vector<Index>& set = problem_.node_set_of(task).nodes;
  return large_enough(problem_.tasks[task].shape, node) &&
         (set.size() == problem_.nodes.size() || std::ranges::binary_search(set, node));
}

Time Instance::mean_duration(Index task) const {
  const model::Problem::Task& entry = problem_.tasks[task];
  return entry.durations == none ? entry.estimate * hosts_of(task).mean_slowness : summaries_[task].mean;
}

Time Instance::shortest_duration(Index task) const {
  if (hosts(task).empty()) return 0;
  const model::Problem::Shape& shape = problem_.shape_of(task);
  const Time shortest = problem_.tasks[task].durations == none ? duration(task, hosts(task).front())
                                                               : summaries_[task].shortest;
  return shape.max_cores > 0 ? shortest * model::core_scaling(shape, shape.max_cores) : shortest;
}

double Instance::dislike(Index task, Index node) const {
  const auto& [nodes, preference] = problem_.node_set_of(task);
  return preference.empty() ? 0 : 1 - preference[std::ranges::lower_bound(nodes, node) - nodes.begin()];
}

void Instance::list_hosts() {
  for (const auto& set : problem_.node_sets) {
    std::vector<Index> nodes = set.nodes;
    std::ranges::stable_sort(nodes, std::greater{}, [&](Index node) { return speeds_[node]; });
    add_hosts(std::move(nodes));
  }
  std::size_t examined = 0;
  for (Index shape = 0; shape < std::ssize(problem_.shapes); ++shape) {
    hosts_by_shape_.push_back(problem_.shapes[shape].node_set);
    const std::vector<Index>& all = hosts_[hosts_by_shape_.back()].nodes;
    examined += all.size();
    if (examined > most_listed_hosts) continue;
    std::vector<Index> nodes;
    std::ranges::copy_if(all, std::back_inserter(nodes),
                         [&](Index node) { return large_enough(shape, node); });
    if (nodes.size() == all.size()) continue;
    hosts_by_shape_.back() = static_cast<Index>(hosts_.size());
    add_hosts(std::move(nodes));
  }
}

void Instance::add_hosts(std::vector<Index> nodes) {
  double slowness = 0;
  for (const Index node : nodes) slowness += 1 / speeds_[node];
  if (!nodes.empty()) slowness /= static_cast<double>(nodes.size());
  hosts_.push_back({std::move(nodes), slowness});
}

/// Copies of a task share their list of durations, which is read once for all of them.
void Instance::summarise_durations() {
  summaries_.resize(problem_.tasks.size());
  std::map<std::pair<Index, Index>, Summary> known;
  for (Index task = 0; task < task_count(); ++task) {
    const model::Problem::Task& entry = problem_.tasks[task];
    if (entry.durations == none || hosts(task).empty()) continue;
    const auto [summary, added] = known.try_emplace({entry.durations, hosts_by_shape_[entry.shape]});
    if (added) {
      Time sum = 0;
      for (const Index node : hosts(task)) sum += duration(task, node);
      summary->second = {sum / static_cast<double>(hosts(task).size()),
                         std::ranges::min(listed_durations(problem_, task))};
    }
    summaries_[task] = summary->second;
  }
}

void Instance::measure_routes() {
  for (const auto& node : problem_.nodes)
    worst_route_.seconds_per_byte = std::max(worst_route_.seconds_per_byte, 1 / node.bandwidth);
  for (const auto& link : problem_.links) {
    worst_route_ = {std::max(worst_route_.latency, link.latency),
                    std::max(worst_route_.seconds_per_byte, 1 / link.bandwidth)};
  }
  const Index stride = node_count() / most_measured_nodes + 1;
  constexpr double bytes = 1e9;
  double pairs = 0;
  for (Index a = 0; a < node_count(); a += stride) {
    for (Index b = a + stride; b < node_count(); b += stride) {
      const Time once = problem_.transfer_time(bytes, a, b);
      const Time twice = problem_.transfer_time(2 * bytes, a, b);
      mean_route_ = {mean_route_.latency + 2 * once - twice,
                     mean_route_.seconds_per_byte + (twice - once) / bytes};
      ++pairs;
    }
  }
  if (pairs > 0) mean_route_ = {mean_route_.latency / pairs, mean_route_.seconds_per_byte / pairs};
}

std::vector<Time> upward_ranks(const Instance& instance) {
  const model::Problem& problem = instance.problem();
  std::vector<Time> ranks(problem.tasks.size());
  std::vector<Time> gate_ranks(problem.gates.size());
  for (const Index task : std::views::reverse(instance.precedence().order())) {
    for (const auto& [gate, bytes] : instance.precedence().feeds(task)) {
      ranks[task] = std::max(ranks[task], instance.mean_transfer(bytes) + gate_ranks[gate]);
    }
    ranks[task] += instance.mean_duration(task);
    for (const Index gate : problem.tasks[task].after)
      gate_ranks[gate] = std::max(gate_ranks[gate], ranks[task]);
  }
  return ranks;
}

}  // namespace blomers::planner
