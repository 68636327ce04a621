#include "planner/model/conversion/supply.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace blomers::model {
namespace {

void append_needed(Amounts& amounts, const std::vector<std::string>& names, const Task& task) {
  const std::size_t first = amounts.size();
  amounts.resize(first + names.size());
  for (const Requirement& need : task.needs) {
    if (need.kind != Requirement::Kind::resource || need.gpu.shared) continue;
    const auto found = std::ranges::lower_bound(names, need.names.front());
    if (found != names.end() && *found == need.names.front())
      amounts[first + (found - names.begin())] = need.amount;
  }
}

void append_offered(Amounts& amounts, const std::vector<std::string>& names, const Resources& resources) {
  for (const std::string& name : names) {
    const auto found = resources.find(name);
    amounts.push_back(found == resources.end() ? 0 : found->second);
  }
}

/// How many tasks of this demand fit side by side in `offer`.
double concurrent_tasks(const Amounts& demand, const Amounts& offer) {
  double count = unlimited;
  for (std::size_t at = 0; at < demand.size(); ++at) {
    if (demand[at] > 0) count = std::min(count, std::floor(offer[at] / demand[at]));
  }
  return count;
}

/// The estimate that the shape's nodes can work off in a second. A sample of a large set will do.
double shape_throughput(const Problem& problem, const Pool& pool, const Problem::Shape& shape) {
  constexpr int sample = 256;
  const std::vector<Index>& nodes = problem.node_sets[shape.node_set].nodes;
  const std::size_t stride = nodes.size() / sample + 1;
  double throughput = 0;
  double slots = 0;
  for (std::size_t at = 0; at < nodes.size(); at += stride) {
    const Node& node = pool.nodes[nodes[at]];
    const double concurrent =
        concurrent_tasks(shape.demand, problem.nodes[nodes[at]].capacity.front().amounts) *
        static_cast<double>(stride) / shape.node_count;
    slots += concurrent;
    throughput += concurrent * node.speed * node.rules.hours.open_share();
  }
  if (slots == 0) return 0;
  if (problem.pool_capacity.empty()) return throughput;
  return throughput *
         std::min(1.0, concurrent_tasks(shape.pool_demand, problem.pool_capacity.front().amounts) / slots);
}

/// The longest chain of estimates. Tasks stand after those that they wait for.
double longest_chain(const Problem& problem) {
  std::vector<double> task_ends(problem.tasks.size());
  std::vector<double> gate_ends(problem.gates.size(), -1);
  double longest = 0;
  for (std::size_t task = 0; task < problem.tasks.size(); ++task) {
    for (const Index gate : problem.tasks[task].after) {
      if (gate_ends[gate] < 0) {
        for (const Index member : problem.gates[gate].tasks)
          gate_ends[gate] = std::max(gate_ends[gate], task_ends[member]);
      }
      task_ends[task] = std::max(task_ends[task], gate_ends[gate]);
    }
    task_ends[task] += problem.tasks[task].estimate;
    longest = std::max(longest, task_ends[task]);
  }
  return longest;
}

/// How long the work could take once it is released, generously. Capacities must still be constant.
Seconds likely_span(const Problem& problem, const Pool& pool) {
  std::vector<double> work(problem.shapes.size());
  for (const Problem::Task& task : problem.tasks) work[task.shape] += task.estimate;
  double slowest = unlimited;
  for (const Node& node : pool.nodes) slowest = std::min(slowest, node.speed * node.rules.hours.open_share());
  double busy = longest_chain(problem) / slowest;
  for (std::size_t shape = 0; shape < work.size(); ++shape) {
    const double throughput = shape_throughput(problem, pool, problem.shapes[shape]);
    if (throughput > 0) busy += work[shape] / throughput;
  }
  // A task that only the weekend can hold has far less of the week than the throughput suggests.
  constexpr double margin = 6;
  return std::min<Seconds>(std::chrono::years{2}, std::chrono::weeks{3} + Seconds{margin * busy});
}

/// The stretches in which work may be planned: one `span` from now, and one from each job's release.
std::vector<Period> planning_periods(const Problem& problem, Timestamp origin, Seconds span) {
  std::set<Time> releases{0};
  for (const Problem::Job& job : problem.jobs) releases.insert(job.release);
  std::vector<Period> periods;
  for (const Time release : releases) {
    const Timestamp begin = origin + Seconds{release};
    if (periods.empty() || begin > periods.back().end + std::chrono::weeks{1})
      periods.push_back({begin, begin});
    periods.back().end = begin + span;
  }
  return periods;
}

void add_hours(Problem& problem, const Pool& pool, Timestamp origin) {
  if (std::ranges::all_of(pool.nodes, [](const Node& node) { return node.rules.hours.always(); })) return;
  const std::vector<Period> stretches = planning_periods(problem, origin, likely_span(problem, pool));
  std::map<std::string_view, std::vector<Period>> periods_by_hours;
  for (std::size_t node = 0; node < pool.nodes.size(); ++node) {
    const WeeklyHours& hours = pool.nodes[node].rules.hours;
    if (hours.always()) continue;
    std::vector<Period>& periods = periods_by_hours[hours.text()];
    if (periods.empty()) {
      for (const Period stretch : stretches)
        std::ranges::copy(hours.open_periods(stretch), std::back_inserter(periods));
    }
    Capacity& capacity = problem.nodes[node].capacity;
    const Amounts open = std::exchange(capacity.front().amounts, {0});
    for (const Period period : periods) {
      const Time begin = std::max(0.0, (period.begin - origin).count());
      if (begin <= capacity.back().from) {
        capacity.back().amounts = open;
      } else {
        capacity.push_back({begin, open});
      }
      capacity.push_back({std::max(capacity.back().from, (period.end - origin).count()), {0}});
    }
  }
}

/// Lowers a capacity to what others leave, for as long as that is forecast.
void apply_forecast(Capacity& capacity, const Node& node, const Columns& columns, Timestamp origin) {
  Time begin = 0;
  for (const OutsideUse& use : node.forecast) {
    const Time end = (use.until - origin).count();
    if (end <= begin) continue;
    const auto after = std::ranges::upper_bound(capacity, end, {}, &CapacityStep::from);
    if ((after - 1)->from < end) capacity.insert(after, {end, (after - 1)->amounts});
    const Amounts left = columns.offer(node, use.used);
    auto step = std::ranges::lower_bound(capacity, begin, {}, &CapacityStep::from);
    for (; step->from < end; ++step) {
      for (std::size_t at = 0; at < step->amounts.size(); ++at)
        step->amounts[at] = std::min(step->amounts[at], left[at]);
    }
    begin = end;
  }
}

void apply_drain(Capacity& capacity, const Drain& drain, Timestamp origin) {
  const Time begin = std::max(0.0, (drain.from - origin).count());
  const Time end = drain.until ? (*drain.until - origin).count() : never;
  if (end <= begin) return;
  const Amounts afterwards = (std::ranges::upper_bound(capacity, end, {}, &CapacityStep::from) - 1)->amounts;
  std::erase_if(capacity, [&](const CapacityStep& step) { return step.from >= begin && step.from <= end; });
  const auto closed = capacity.insert(std::ranges::lower_bound(capacity, begin, {}, &CapacityStep::from),
                                      CapacityStep{begin, {0}});
  if (end != never) capacity.insert(closed + 1, {end, afterwards});
}

void add_links(Problem& problem, const Pool& pool) {
  const Network& network = pool.network;
  if (!network.limited()) return;
  std::map<std::string_view, Index> sites;
  for (std::size_t node = 0; node < pool.nodes.size(); ++node) {
    problem.nodes[node].site = sites.emplace(pool.nodes[node].site, sites.size()).first->second;
  }
  const Index count = problem.site_count = std::max<Index>(1, static_cast<Index>(sites.size()));
  const auto link_of = [](std::optional<BytesPerSecond> rate) {
    return Problem::Link{rate ? rate->count : unlimited};
  };
  problem.links.assign(static_cast<std::size_t>(count) * count, link_of(network.between_sites));
  for (Index site = 0; site < count; ++site)
    problem.links[site * count + site] = link_of(network.within_sites);
  for (const Link& link : network.links) {
    const auto from = sites.find(link.from);
    const auto to = sites.find(link.to);
    if (from == sites.end() || to == sites.end()) continue;
    problem.links[from->second * count + to->second] = link_of(link.bandwidth);
    problem.links[to->second * count + from->second] = link_of(link.bandwidth);
  }
}

}  // namespace

Columns::Columns(std::span<const Job> jobs, const Pool& pool) : gpus_(jobs, pool) {
  std::set<std::string_view> asked;
  for (const Job& job : jobs) {
    for (const Task& task : job.tasks) {
      memory_ = memory_ || task.memory.count > 0;
      disk_ = disk_ || task.disk.count > 0;
      for (const Requirement& need : task.needs) {
        if (need.kind == Requirement::Kind::resource) asked.insert(need.names.front());
      }
    }
  }
  std::set<std::string_view> on_nodes;
  for (const Node& node : pool.nodes) {
    for (const auto& resource : node.resources) on_nodes.insert(resource.first);
  }
  for (const std::string_view name : asked) {
    if (pool.resources.contains(name)) {
      pool_resources_.emplace_back(name);
    } else if (on_nodes.contains(name)) {
      node_resources_.emplace_back(name);
    }
  }
}

Amounts Columns::amounts(Sizes sizes) const {
  Amounts result{static_cast<double>(sizes.cores)};
  if (memory_) result.push_back(static_cast<double>(sizes.memory.count));
  if (disk_) result.push_back(static_cast<double>(sizes.disk.count));
  return result;
}

Amounts Columns::demand(const Task& task) const {
  Amounts result = amounts({task.cores, task.memory, task.disk});
  append_needed(result, node_resources_, task);
  gpus_.append_demand(result, task);
  return result;
}

Amounts Columns::pool_demand(const Task& task) const {
  Amounts result;
  append_needed(result, pool_resources_, task);
  return result;
}

Amounts Columns::offer(const Node& node, const Sizes& used) const {
  Amounts result = amounts(offered(node, used));
  append_offered(result, node_resources_, node.resources);
  gpus_.append_offer(result, node);
  return result;
}

Amounts Columns::pool_offer(const Pool& pool) const {
  Amounts result;
  append_offered(result, pool_resources_, pool.resources);
  return result;
}

void add_supply(Problem& problem, const Pool& pool, const Columns& columns, Timestamp origin) {
  for (const Node& node : pool.nodes)
    problem.nodes.push_back({{{0, columns.offer(node, node.used_by_others)}}, node.speed});
  add_links(problem, pool);
  add_hours(problem, pool, origin);
  for (std::size_t node = 0; node < pool.nodes.size(); ++node) {
    apply_forecast(problem.nodes[node].capacity, pool.nodes[node], columns, origin);
    for (const Drain& drain : pool.nodes[node].drains)
      apply_drain(problem.nodes[node].capacity, drain, origin);
  }
}

}  // namespace blomers::model
