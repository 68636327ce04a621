#include "planner/search/general/seeds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <tuple>

namespace blomers::planner {
namespace {

using model::Policy;

/// Placements that one decoding may try. Larger problems try a sample of the nodes for each task.
constexpr std::size_t most_tries = 20'000'000;
constexpr std::size_t least_breadth = 64;

}  // namespace

Seeds::Seeds(const Instance& instance, const Objective& objective)
    : instance_(instance),
      problem_(instance.problem()),
      objective_(objective),
      ranks_(upward_ranks(instance)),
      by_power_(problem_.nodes.size()) {
  for (Index job = 0; job < std::ssize(problem_.jobs); ++job) {
    if (problem_.jobs[job].deadline != never && !objective.misses_deadline_anyway(job))
      by_deadline_.push_back(job);
  }
  std::ranges::stable_sort(by_deadline_, {}, [&](Index job) { return problem_.jobs[job].deadline; });
  std::iota(by_power_.begin(), by_power_.end(), 0);
  std::ranges::stable_sort(by_power_, std::greater{}, [&](Index node) { return power(node); });
}

double Seeds::power(Index node) const {
  return instance_.cores(node) * problem_.nodes[node].speed;
}

PriorityList Seeds::first() const {
  return make(
      {.deadlines = problem_.policy == Policy::fewest_late ? Deadlines::first_if_they_fit : Deadlines::first,
       .by_job = objective_.counts_every_end(),
       .open_nodes = nodes_for_deadlines()});
}

std::vector<PriorityList> Seeds::others() const {
  std::vector<PriorityList> lists{blank()};
  std::ranges::transform(ranks_, lists[0].keys.begin(), std::negate{});
  const std::size_t open_nodes = nodes_for_deadlines();
  const bool by_job = objective_.counts_every_end();
  if (!by_deadline_.empty()) lists.push_back(make({Deadlines::ignored, by_job, 0, open_nodes}));
  if (objective_.fair_share().contested() && !by_job)
    lists.push_back(make({Deadlines::first, true, 0, open_nodes}));
  if (problem_.policy == Policy::packing && !by_deadline_.empty()) {
    for (std::size_t more = open_nodes; more < by_power_.size();) {
      more += more / 2 + 1;
      lists.push_back(make({.open_nodes = more}));
    }
  }
  if (problem_.policy == Policy::even_load) {
    // A busy pool is often as even with less regard for the load, and ends much sooner.
    for (const double weight : {10.0, 3.0, 1.0, 0.3}) lists.emplace_back(first()).rule.load_weight = weight;
  }
  lists.push_back(make({Deadlines::first, by_job, 0.5, open_nodes}));
  return lists;
}

PriorityList Seeds::random(double disorder, Random& random) const {
  PriorityList list =
      make({.deadlines = static_cast<Deadlines>(random.below(3)),
            .by_job = objective_.counts_every_end() || (has_other_objectives(problem_) && random.chance(0.3)),
            .width_weight = random.unit(),
            .open_nodes = nodes_for_deadlines() + random.below(2)});
  const double noise = disorder * random.unit() * instance_.task_count() + 4 * random.unit();
  for (double& key : list.keys) key += noise * random.unit();
  list.rule.duration_weight = 0.5 + random.unit();
  list.rule.area_weight = random.unit() * random.unit();
  list.rule.load_weight *= std::exp2(random.between(-10, 4));
  return list;
}

PriorityList Seeds::blank() const {
  PriorityList list{.keys = std::vector<double>(problem_.tasks.size())};
  list.pins.placements.resize(problem_.tasks.size());
  list.rule.breadth = std::max(most_tries / (problem_.tasks.size() + 1), least_breadth);
  return list;
}

PriorityList Seeds::make(const Options& options) const {
  PriorityList list = blank();
  set_order(list, order(options));
  list.rule.dislike_weight = dislike_weight;
  list.rule.area_weight = options.width_weight;
  if (problem_.policy == Policy::packing) {
    list.opening_costs = opening_costs(options.open_nodes);
    list.rule.breadth = 0;
  } else {
    // Under the other policies the load only settles ties.
    list.rule.load_weight = problem_.policy == Policy::even_load ? 100 : 1e-4;
  }
  return list;
}

/// With the pool as one machine, the Moore-Hodgson algorithm finds the most jobs that can be on time.
std::vector<char> Seeds::urgent_jobs(Deadlines deadlines) const {
  std::vector<char> urgent(problem_.jobs.size());
  if (deadlines == Deadlines::ignored) return urgent;
  const double rate = objective_.fair_share().power();
  std::priority_queue<std::pair<double, Index>> costliest;
  double work = 0;
  for (const Index job : by_deadline_) {
    urgent[job] = 1;
    work += objective_.fair_share().work(job);
    costliest.emplace(objective_.fair_share().work(job) / std::pow(objective_.level(job) + 1, 2), job);
    while (deadlines == Deadlines::first_if_they_fit && !costliest.empty() &&
           work > rate * problem_.jobs[job].deadline) {
      urgent[costliest.top().second] = 0;
      work -= objective_.fair_share().work(costliest.top().second);
      costliest.pop();
    }
  }
  return urgent;
}

std::vector<Index> Seeds::order(const Options& options) const {
  struct Entry {
    Time deadline;
    int level;
    double virtual_time;
    double job_work;
    Index job;
    double rank;
    Index task;

    auto key() const { return std::tuple(deadline, -level, virtual_time, job_work, job, -rank, task); }
  };
  const FairShare& fair_share = objective_.fair_share();
  const std::optional<Slowdown>& slowdown = objective_.slowdown();
  const std::vector<char> urgent = urgent_jobs(options.deadlines);
  const double mean_rank = std::accumulate(ranks_.begin(), ranks_.end(), 0.0) / (instance_.task_count() + 1);
  std::vector<Entry> entries;
  for (const Index task : instance_.precedence().order()) {
    const Index job = problem_.tasks[task].job;
    const double width = options.width_weight * std::log2(std::max(instance_.least_cores(task), 1.0));
    entries.push_back({urgent[job] != 0 ? problem_.jobs[job].deadline : never, objective_.level(job), 0,
                       options.by_job ? fair_share.work(job) / (slowdown ? slowdown->urgency(job) : 1) : 0,
                       options.by_job || fair_share.contested() ? job : 0, ranks_[task] + width * mean_rank,
                       task});
  }
  std::ranges::sort(entries, {}, &Entry::key);
  if (fair_share.contested() && !slowdown) {
    std::vector<double> given(problem_.users.size());
    Index last_job = none;
    for (Entry& entry : entries) {
      double& work = given[problem_.jobs[entry.job].user];
      if (!options.by_job) work += work_of(instance_, entry.task);
      if (options.by_job && std::exchange(last_job, entry.job) != entry.job) work += entry.job_work;
      entry.virtual_time = fair_share.virtual_time(entry.job, work);
    }
    std::ranges::sort(entries, {}, &Entry::key);
  }
  std::vector<Index> tasks(entries.size());
  std::ranges::transform(entries, tasks.begin(), &Entry::task);
  return tasks;
}

/// Nodes in use are open too, and one that a task cannot do without opens all the same.
std::vector<Time> Seeds::opening_costs(std::size_t open_nodes) const {
  std::vector<Time> opening_costs(by_power_.size(), closed_node_cost);
  const bool works =
      std::ranges::any_of(problem_.running, [](const auto& running) { return running.end > 0; });
  if (works && by_deadline_.empty()) return opening_costs;
  for (std::size_t place = 0; place < std::min(open_nodes, by_power_.size()); ++place)
    opening_costs[by_power_[place]] = 0;
  return opening_costs;
}

std::size_t Seeds::nodes_for_deadlines() const {
  double work = 0;
  double needed_power = 0;
  for (const Index job : by_deadline_) {
    work += objective_.fair_share().work(job);
    needed_power = std::max(needed_power, work / std::max(problem_.jobs[job].deadline, time_grain));
  }
  std::size_t count = 0;
  for (; count < by_power_.size() && (count == 0 || needed_power > 0); ++count)
    needed_power -= power(by_power_[count]);
  return count;
}

}  // namespace blomers::planner
