#include "planner/search/builder/bookings.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

constexpr std::size_t most_gap_caches = 1'000'000;
constexpr std::size_t tasks_of_a_long_timeline = 16;
constexpr std::int64_t steps_of_a_lookup = 8;
constexpr std::int64_t steps_of_a_booking = 30;

}  // namespace

Bookings::Bookings(const Instance& instance) : instance_(instance) {
  const model::Problem& problem = instance.problem();
  for (const auto& node : problem.nodes)
    timelines_.push_back(instance.node_resources().timeline(node.capacity));
  timelines_.push_back(instance.pool_resources().timeline(problem.pool_capacity));
  for (const auto& [task, nodes, start, end, cores] : problem.running) {
    for (const Index node : nodes) hold(task, {nodes.front(), none, start, end, cores}, node);
  }
  vacant_ = timelines_;
  one_core_.resize(instance.node_resources().width());
  one_core_[0] = instance.node_resources().first_in_units(1);
  const std::size_t spans = problem.shapes.size() * timelines_.size();
  const bool long_timelines = problem.tasks.size() >= tasks_of_a_long_timeline * problem.nodes.size() ||
                              instance.pool_resources().width() > 0;
  if (long_timelines && spans <= most_gap_caches) gap_caches_.resize(spans);
}

void Bookings::clear() {
  timelines_ = vacant_;
  std::ranges::fill(gap_caches_, GapCache{});
  only_added_ = true;
  fast_mode_ = false;
  steps_ += std::ssize(gap_caches_) + steps_of_a_lookup * std::ssize(timelines_);
}

Units Bookings::demand(Index task, double cores) {
  const Units least = instance_.node_resources().demand(instance_.problem().tasks[task].shape);
  if (cores == instance_.least_cores(task)) return least;
  widened_demand_.assign(least.begin(), least.end());
  widened_demand_[0] = instance_.node_resources().first_in_units(cores);
  return widened_demand_;
}

void Bookings::hold(Index task, const model::Placement& placement, Index node) {
  steps_ += steps_of_a_booking;
  timelines_[node].hold(demand(task, placement.cores), placement.start, placement.end);
  const Index shape = instance_.problem().tasks[task].shape;
  if (node == placement.node && instance_.pool_resources().asks(shape)) {
    timelines_.back().hold(instance_.pool_resources().demand(shape), placement.start, placement.end);
  }
}

void Bookings::release(Index task, const model::Placement& placement) {
  steps_ += steps_of_a_booking;
  only_added_ = false;
  timelines_[placement.node].release(demand(task, placement.cores), placement.start, placement.end);
  const Index shape = instance_.problem().tasks[task].shape;
  if (instance_.pool_resources().asks(shape)) {
    timelines_.back().release(instance_.pool_resources().demand(shape), placement.start, placement.end);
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

Bookings::GapCache* Bookings::gap_cache(Index shape, Index place) {
  return only_added_ && !gap_caches_.empty() ? &gap_caches_[shape * timelines_.size() + place] : nullptr;
}

Time Bookings::earliest_in(const Timeline& timeline, Units demand, GapCache* gap_cache, Time from,
                           Time duration, Time limit) {
  steps_ += steps_of_a_lookup;
  const bool known = gap_cache != nullptr && from <= gap_cache->until;
  const bool fast = known && fast_mode_ && gap_cache->until != never;
  const bool skips =
      fast || (known && from >= gap_cache->from && duration > gap_cache->longest_gap + time_grain);
  const Time first = skips ? gap_cache->until : from;
  if (first > limit || first == never) return never;
  const Timeline::Scan scan = timeline.earliest(demand, first, duration, limit);
  steps_ += scan.rows;
  if (skips) {
    *gap_cache = {gap_cache->from, scan.start, std::max(gap_cache->longest_gap, scan.longest_gap)};
  } else if (gap_cache != nullptr && 2 * (scan.start - from) >= gap_cache->until - gap_cache->from) {
    *gap_cache = {from, scan.start, scan.longest_gap};
  }
  // On a node that closes for good, a gap skipped in fast mode may be the only one.
  if (fast && scan.start == never) return earliest_in(timeline, demand, gap_cache, from, duration, limit);
  return scan.start <= limit ? scan.start : never;
}

Time Bookings::earliest_on_node(Index task, const model::Placement& wanted, Time from, Time limit) {
  const bool least = wanted.cores == instance_.least_cores(task);
  return earliest_in(timelines_[wanted.node], demand(task, wanted.cores),
                     least ? gap_cache(instance_.problem().tasks[task].shape, wanted.node) : nullptr, from,
                     wanted.end - wanted.start, limit);
}

Time Bookings::earliest(Index task, const model::Placement& wanted, Time limit) {
  const Index shape = instance_.problem().tasks[task].shape;
  if (!instance_.pool_resources().asks(shape)) return earliest_on_node(task, wanted, wanted.start, limit);
  for (Time start = wanted.start; start != never;) {
    const Time in_pool =
        earliest_in(timelines_.back(), instance_.pool_resources().demand(shape),
                    gap_cache(shape, instance_.node_count()), start, wanted.end - wanted.start, limit);
    start = earliest_on_node(task, wanted, in_pool, limit);
    if (start == in_pool) return start;
  }
  return never;
}

Time Bookings::first_idle(Index node, Time from, Time limit) {
  return earliest_in(timelines_[node], one_core_, nullptr, from, 0, limit);
}

Time Bookings::latest(Index task, const model::Placement& wanted, Time limit) {
  const Index shape = instance_.problem().tasks[task].shape;
  const Time duration = wanted.end - wanted.start;
  for (Time end = wanted.end;;) {
    const Timeline::Scan on_node =
        timelines_[wanted.node].latest(demand(task, wanted.cores), end, duration, limit);
    steps_ += steps_of_a_lookup + on_node.rows;
    if (on_node.start < limit) return never;
    if (!instance_.pool_resources().asks(shape)) return on_node.start;
    const Timeline::Scan in_pool = timelines_.back().latest(instance_.pool_resources().demand(shape),
                                                            on_node.start + duration, duration, limit);
    steps_ += steps_of_a_lookup + in_pool.rows;
    if (in_pool.start >= on_node.start - time_grain) return on_node.start;
    end = in_pool.start + duration;
  }
}

}  // namespace blomers::planner
