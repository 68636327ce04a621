#include "planner/search/builder/bookings.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

constexpr std::size_t most_crowded_spans = 1'000'000;
constexpr std::size_t tasks_of_a_long_timeline = 16;
constexpr std::int64_t steps_of_a_lookup = 8;
constexpr std::int64_t steps_of_a_booking = 30;

}  // namespace

Bookings::Bookings(const Instance& instance) : instance_(instance) {
  const model::Problem& problem = instance.problem();
  for (const auto& node : problem.nodes) timelines_.push_back(instance.node_ledger().timeline(node.capacity));
  timelines_.push_back(instance.pool_ledger().timeline(problem.pool_capacity));
  for (const auto& [task, nodes, start, end, cores] : problem.running) {
    for (const Index node : nodes) hold(task, {nodes.front(), none, start, end, cores}, node);
  }
  vacant_ = timelines_;
  one_core_.resize(instance.node_ledger().width());
  one_core_[0] = instance.node_ledger().first_in_units(1);
  const std::size_t spans = problem.shapes.size() * timelines_.size();
  const bool long_timelines = problem.tasks.size() >= tasks_of_a_long_timeline * problem.nodes.size() ||
                              instance.pool_ledger().width() > 0;
  if (long_timelines && spans <= most_crowded_spans) crowded_.resize(spans);
}

void Bookings::clear() {
  timelines_ = vacant_;
  std::ranges::fill(crowded_, Crowded{});
  only_added_ = true;
  hurried_ = false;
  steps_ += std::ssize(crowded_) + steps_of_a_lookup * std::ssize(timelines_);
}

Units Bookings::demand(Index task, double cores) {
  const Units least = instance_.node_ledger().demand(instance_.problem().tasks[task].shape);
  if (cores == instance_.least_cores(task)) return least;
  widened_demand_.assign(least.begin(), least.end());
  widened_demand_[0] = instance_.node_ledger().first_in_units(cores);
  return widened_demand_;
}

void Bookings::hold(Index task, const model::Placement& placement, Index node) {
  steps_ += steps_of_a_booking;
  timelines_[node].hold(demand(task, placement.cores), placement.start, placement.end);
  const Index shape = instance_.problem().tasks[task].shape;
  if (node == placement.node && instance_.pool_ledger().asks(shape)) {
    timelines_.back().hold(instance_.pool_ledger().demand(shape), placement.start, placement.end);
  }
}

void Bookings::release(Index task, const model::Placement& placement) {
  steps_ += steps_of_a_booking;
  only_added_ = false;
  timelines_[placement.node].release(demand(task, placement.cores), placement.start, placement.end);
  const Index shape = instance_.problem().tasks[task].shape;
  if (instance_.pool_ledger().asks(shape)) {
    timelines_.back().release(instance_.pool_ledger().demand(shape), placement.start, placement.end);
  }
}

void Bookings::hold_all(const model::Plan& plan) {
  clear();
  // In order of time, so that each booking moves few rows.
  std::vector<std::pair<Time, Index>> starts;
  for (const Index task : instance_.precedence().order()) {
    if (plan.placements[task].placed()) starts.emplace_back(plan.placements[task].start, task);
  }
  std::ranges::sort(starts);
  for (const auto& [start, task] : starts) {
    const model::Placement& placement = plan.placements[task];
    if (placement.others == none) {
      hold(task, placement, placement.node);
      continue;
    }
    for (const Index node : plan.nodes_of(instance_.problem(), task)) hold(task, placement, node);
  }
}

Bookings::Crowded* Bookings::crowded(Index shape, Index place) {
  return only_added_ && !crowded_.empty() ? &crowded_[shape * timelines_.size() + place] : nullptr;
}

Time Bookings::earliest_in(const Timeline& timeline, Units demand, Crowded* crowded, Time from, Time duration,
                           Time limit) {
  steps_ += steps_of_a_lookup;
  const bool known = crowded != nullptr && from <= crowded->until;
  const bool hasty = known && hurried_ && crowded->until != never;
  const bool skips =
      hasty || (known && from >= crowded->from && duration > crowded->longest_gap + time_grain);
  const Time first = skips ? crowded->until : from;
  if (first > limit || first == never) return never;
  const Timeline::Scan scan = timeline.earliest(demand, first, duration, limit);
  steps_ += scan.rows;
  if (skips) {
    *crowded = {crowded->from, scan.start, std::max(crowded->longest_gap, scan.longest_gap)};
  } else if (crowded != nullptr && 2 * (scan.start - from) >= crowded->until - crowded->from) {
    *crowded = {from, scan.start, scan.longest_gap};
  }
  // On a node that closes for good, a gap passed in haste may be the only one.
  if (hasty && scan.start == never) return earliest_in(timeline, demand, crowded, from, duration, limit);
  return scan.start <= limit ? scan.start : never;
}

Time Bookings::earliest_on_node(Index task, const model::Placement& wish, Time from, Time limit) {
  const bool least = wish.cores == instance_.least_cores(task);
  return earliest_in(timelines_[wish.node], demand(task, wish.cores),
                     least ? crowded(instance_.problem().tasks[task].shape, wish.node) : nullptr, from,
                     wish.end - wish.start, limit);
}

Time Bookings::earliest(Index task, const model::Placement& wish, Time limit) {
  const Index shape = instance_.problem().tasks[task].shape;
  if (!instance_.pool_ledger().asks(shape)) return earliest_on_node(task, wish, wish.start, limit);
  for (Time start = wish.start; start != never;) {
    const Time in_pool =
        earliest_in(timelines_.back(), instance_.pool_ledger().demand(shape),
                    crowded(shape, instance_.node_count()), start, wish.end - wish.start, limit);
    start = earliest_on_node(task, wish, in_pool, limit);
    if (start == in_pool) return start;
  }
  return never;
}

Time Bookings::vacancy(Index node, Time from, Time limit) {
  return earliest_in(timelines_[node], one_core_, nullptr, from, 0, limit);
}

Time Bookings::latest(Index task, const model::Placement& wish, Time limit) {
  const Index shape = instance_.problem().tasks[task].shape;
  const Time duration = wish.end - wish.start;
  for (Time end = wish.end;;) {
    const Timeline::Scan on_node =
        timelines_[wish.node].latest(demand(task, wish.cores), end, duration, limit);
    steps_ += steps_of_a_lookup + on_node.rows;
    if (on_node.start < limit) return never;
    if (!instance_.pool_ledger().asks(shape)) return on_node.start;
    const Timeline::Scan in_pool = timelines_.back().latest(instance_.pool_ledger().demand(shape),
                                                            on_node.start + duration, duration, limit);
    steps_ += steps_of_a_lookup + in_pool.rows;
    if (in_pool.start >= on_node.start - time_grain) return on_node.start;
    end = in_pool.start + duration;
  }
}

}  // namespace blomers::planner
