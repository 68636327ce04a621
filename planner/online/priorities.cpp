#include "planner/online/priorities.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <tuple>

namespace blomers::online {

namespace {

/// Core-seconds at speed 1 that the pool does in a second, on average until `end`.
double mean_power(const model::Problem& problem, Time end) {
  double work = 0;
  for (const model::Problem::Node& node : problem.nodes) {
    Time until = end;
    for (const model::CapacityStep& step : std::views::reverse(node.capacity)) {
      if (step.from >= until) continue;
      if (!step.amounts.empty()) work += (until - step.from) * step.amounts[0] * node.speed;
      until = step.from;
    }
  }
  return std::max(work / end, 1e-9);
}

/// A quantile of the run time, over its mean. A slow core gains the batch only the task's work, and may cost
/// it the whole of an overrun. So the quantile rises with the spread, and falls with the cores. The slopes
/// were fitted by simulation.
double risk_of(const Spread& spreads, double cores, double caution) {
  // While the error that its family shares is large, few have run, and its own spread is a guess too.
  const double spread = spreads.own > 0 ? spreads.own * spreads.own / spreads.total() : 0;
  const double deviations =
      caution * (0.5 + 2 * std::min(spread, 1.2) - 0.4 * std::log2(std::max(cores, 1.0)));
  return std::max(1.0, std::exp(spread * (deviations - spread / 2)));
}

}  // namespace

std::vector<Index> by_planned_start(const planner::Instance& instance, const model::Plan& plan) {
  std::vector<Index> tasks = instance.precedence().order();
  std::erase_if(tasks, [&](Index task) { return !plan.placements[task].placed(); });
  std::ranges::stable_sort(tasks, {}, [&](Index task) { return plan.placements[task].start; });
  return tasks;
}

Priorities::Priorities(const UncertainProblem& problem, model::Plan plan, const Tuning& tuning)
    : problem_(problem), plan_(std::move(plan)), tuning_(tuning), tasks_(problem.problem().tasks.size()) {
  for (Index task = 0; task < std::ssize(tasks_); ++task) {
    const model::Problem::Shape& shape = problem.problem().shape_of(task);
    const double cores = plan_.placements[task].cores;
    tasks_[task].risk = risk_of(problem.spread(task), cores, tuning.caution);
    tasks_[task].work =
        problem.problem().tasks[task].estimate * model::core_scaling(shape, cores) * cores * shape.node_count;
  }
  find_tails();
  form_batches();
  measure_stretches();
  sort_tasks();
}

void Priorities::find_tails() {
  const planner::Instance& instance = problem_.instance();
  std::vector<Time> gate_ranks(instance.problem().gates.size());
  const auto find_tail = [&](Index task) {
    Time& longest = tasks_[task].tail;
    for (const auto& feed : instance.precedence().feeds(task))
      longest = std::max(longest, gate_ranks[feed.gate]);
    return longest;
  };
  for (const Index task : std::views::reverse(instance.precedence().order())) {
    if (!plan_.placements[task].placed()) continue;
    const Time rank = find_tail(task) + instance.shortest_duration(task);
    for (const Index gate : instance.problem().tasks[task].after)
      gate_ranks[gate] = std::max(gate_ranks[gate], rank);
  }
  for (const model::Problem::Running& run : instance.problem().running) find_tail(run.task);
}

void Priorities::form_batches() {
  // A deadline that is this many times further off than the end of all work needs no special care.
  constexpr double safe_margin = 3;
  constexpr Time same_submission = 1;
  const model::Problem& problem = problem_.problem();
  std::vector<Time> ends(problem.jobs.size());
  for (Index task = 0; task < std::ssize(tasks_); ++task) {
    Time& end = ends[problem.tasks[task].job];
    end = std::max(end, plan_.placements[task].end);
  }
  using Tier = std::pair<Time, int>;
  using Key = std::tuple<Tier, Index, Time>;
  const auto key_of = [&](Index index) {
    const model::Problem::Job& job = problem.jobs[index];
    // The plan has given up on a deadline that it misses, as far as going first could help.
    const bool tight = ends[index] <= job.deadline && job.deadline < safe_margin * plan_.makespan;
    const Time submission = std::round((job.age - problem.jobs.back().age) / same_submission);
    return Key{{tight ? job.deadline : never, -job.priority}, job.user, submission};
  };
  std::map<Key, Index> numbers;
  for (Index job = 0; job < std::ssize(ends); ++job) numbers.try_emplace(key_of(job));
  const Tier* last = nullptr;
  int tier_number = 0;
  for (auto& [key, number] : numbers) {
    if (last != nullptr && *last != std::get<Tier>(key)) ++tier_number;
    last = &std::get<Tier>(key);
    number = static_cast<Index>(batches_.size());
    batches_.push_back({tier_number});
  }
  std::vector<Index> by_job(ends.size());
  for (Index job = 0; job < std::ssize(ends); ++job) by_job[job] = numbers.at(key_of(job));
  for (Index task = 0; task < std::ssize(tasks_); ++task)
    tasks_[task].batch = by_job[problem.tasks[task].job];
}

/// A batch shares the pool with all the work that is planned to start before its own last task.
void Priorities::measure_stretches() {
  order_ = by_planned_start(problem_.instance(), plan_);
  const double power = mean_power(problem_.problem(), std::max(plan_.makespan, planner::time_grain));
  std::vector<double> own_work(batches_.size());
  double all_work = 0;
  const auto add = [&](Index task) {
    all_work += work(task);
    const double own = own_work[batch_of(task)] += work(task);
    batches_[batch_of(task)].stretch = (own > 0 ? all_work / own : 1) / power;
  };
  for (const model::Problem::Running& run : problem_.problem().running) add(run.task);
  for (const Index task : order_) add(task);
}

/// Each batch keeps the places that it has in the plan's order, and fills them by rank.
void Priorities::sort_tasks() {
  const std::vector<Index> by_start = order_;
  std::ranges::stable_sort(order_, {}, [this](Index task) { return tier(task); });
  if (!tuning_.keeps_order) {
    const planner::Instance& instance = problem_.instance();
    std::vector<Time> ranks(tasks_.size());
    Time sum = 0;
    for (const Index task : order_) sum += ranks[task] = instance.shortest_duration(task) + tail(task);
    const Time width_unit = tuning_.width_weight * sum / static_cast<double>(order_.size() + 1);
    for (const Index task : order_)
      ranks[task] += width_unit * std::log2(std::max(plan_.placements[task].cores, 1.0));

    const auto group_of = [this](Index task) { return std::pair{tier(task), batch_of(task)}; };
    std::vector<Index> by_rank = order_;
    std::ranges::sort(by_rank, {},
                      [&](Index task) { return std::tuple(group_of(task), -ranks[task], task); });
    std::vector<std::size_t> places(order_.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::stable_sort(places, {}, [&](std::size_t place) { return group_of(order_[place]); });
    for (std::size_t at = 0; at < places.size(); ++at) order_[places[at]] = by_rank[at];
  }
  for (Index place = 0; place < std::ssize(order_); ++place) tasks_[order_[place]].position = place;
  list_protected(by_start);
}

void Priorities::list_protected(const std::vector<Index>& by_start) {
  constexpr std::size_t most_on_a_node = 256;
  protected_.resize(problem_.problem().nodes.size());
  int last_tier = 0;
  for (const Index task : by_start) last_tier = std::max(last_tier, tier(task));
  for (const Index task : by_start) {
    if (tier(task) == last_tier) continue;
    for (const Index node : plan_.nodes_of(problem_.problem(), task)) {
      if (protected_[node].size() < most_on_a_node) protected_[node].push_back(task);
    }
  }
  for (std::vector<Index>& tasks : protected_)
    std::ranges::sort(tasks, {}, [this](Index task) { return position(task); });
}

}  // namespace blomers::online
