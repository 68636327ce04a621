#include "planner/search/ruin_recreate/ruin_and_recreate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "planner/search/ruin_recreate/sizes.hpp"

namespace blomers::planner {
namespace {

// Chances and rates are for each move. Lengths are in mean durations, and weights in mean sizes.
constexpr double widening_chance = 0.001;
constexpr double gathering_chance = 0.01;
constexpr double gathering_reach = 3;
constexpr int moves_after_gathering = 5;
constexpr std::size_t unplaced_per_move = 3;
constexpr double second_region_chance = 0.7;
constexpr double region_reach = 0.5;
constexpr int least_removed_per_region = 2;
constexpr int most_removed_per_region = 4;
constexpr double weight_growth = 2e-4;
constexpr double weight_decay = 0.1;
constexpr double temperature = 0.02;

}  // namespace

RuinAndRecreate::RuinAndRecreate(const Instance& instance, const Parts& parts)
    : instance_(instance),
      parts_(parts),
      partial_(instance),
      windows_(instance, partial_),
      sizes_(task_sizes(instance)) {
  for (const Index task : instance.precedence().order()) mean_duration_ += instance.mean_duration(task);
  mean_duration_ /= static_cast<double>(instance.precedence().order().size());
}

bool RuinAndRecreate::begin(const model::Plan& plan, std::vector<Time> job_dues, WorkBudget& budget) {
  partial_.load(plan, std::move(job_dues));
  windows_.measure();
  unplaced_.clear();
  weights_ = sizes_;
  moves_at_slack_ = 0;
  open_nodes_.assign(instance_.node_count(), instance_.problem().policy == model::Policy::packing ? 0 : 1);
  for (const model::Placement& placement : plan.placements) {
    if (placement.placed() && placement.end > 0) open_nodes_[placement.node] = 1;
  }
  for (const Index task : std::views::reverse(instance_.precedence().order())) {
    if (!budget.spend(partial_.take_steps() + 20)) return false;
    model::Placement placement = partial_.at(task);
    if (!placement.placed()) continue;
    const Time due = partial_.due(task, placement.node);
    if (placement.end <= due + time_grain) continue;
    placement.end = due;
    placement.start = std::min(placement.start, due - instance_.shortest_duration(task));
    if (!partial_.movable(task) || placement.start < windows_.first_start(task) - time_grain) return false;
    partial_.remove(task);
    partial_.set_times(task, placement);
    unplaced_.push_back(task);
  }
  return true;
}

void RuinAndRecreate::relax(const std::vector<Time>& job_dues) {
  partial_.postpone(job_dues);
  windows_.measure();
}

bool RuinAndRecreate::run(std::int64_t patience, Random& random, WorkBudget& budget) {
  double least = never;
  std::int64_t last_gain = budget.spent();
  while (!unplaced_.empty() && budget.spent() - last_gain < patience) {
    for (int i = 0; i < 16 && !unplaced_.empty(); ++i) {
      perturb(random);
      move(random);
      if (!budget.spend(partial_.take_steps() + std::exchange(steps_, 100))) return unplaced_.empty();
    }
    double size = 0;
    for (const Index task : unplaced_) size += sizes_[task];
    steps_ += std::ssize(unplaced_);
    if (size > 0.98 * least) continue;
    least = size;
    last_gain = budget.spent();
  }
  return unplaced_.empty();
}

/// Occasional changes that place no task, but make room for later moves.
void RuinAndRecreate::perturb(Random& random) {
  const Index task = unplaced_[random.below(unplaced_.size())];
  if (parts_.window_widening && random.chance(widening_chance))
    windows_.widen(task, mean_duration_, random, unplaced_);
  if (parts_.slack_gathering && random.chance(gathering_chance)) {
    slack_ = random_point(task, random);
    partial_.gather_slack(slack_.node, slack_.from, gathering_reach * mean_duration_);
    moves_at_slack_ = moves_after_gathering;
  }
}

void RuinAndRecreate::move(Random& random) {
  removed_.clear();
  regions_.clear();
  const std::size_t drawn = std::min(unplaced_.size(), unplaced_per_move);
  double affordable_loss = 1e-9 - temperature * std::log(1 - random.unit());
  for (std::size_t last = unplaced_.size() - 1; removed_.size() < drawn; --last) {
    std::swap(unplaced_[random.below(last + 1)], unplaced_[last]);
    const Index task = unplaced_[last];
    if (parts_.adaptive_weights) weights_[task] += weight_growth * sizes_[task];
    removed_.push_back({task, partial_.at(task), false});
    affordable_loss += weights_[task];
  }
  ruin(moves_at_slack_ > 0 ? slack_ : random_point(removed_[0].task, random), random);
  moves_at_slack_ = std::max(moves_at_slack_ - 1, 0);
  if (random.chance(second_region_chance))
    ruin(random_point(removed_[random.below(removed_.size())].task, random), random);
  if (!recreate(affordable_loss, random)) return undo();
  unplaced_.resize(unplaced_.size() - drawn);
  accept();
}

/// A moment in the task's window on one of its hosts. Fast hosts and idle cores are favoured.
RuinAndRecreate::Region RuinAndRecreate::random_point(Index task, Random& random) {
  const std::span<const Index> hosts = instance_.hosts(task);
  std::size_t place = random.below(hosts.size());
  if (random.chance(0.5)) place = std::min(place, random.below(hosts.size()));
  for (std::size_t left = hosts.size(); left > 1 && open_nodes_[hosts[place]] == 0; --left) {
    place = (place + 1) % hosts.size();
    ++steps_;
  }
  const Index node = hosts[place];
  const Time ready = partial_.ready(task, node);
  const Time due = partial_.due(task, node);
  Time time = ready + random.unit() * (due - ready);
  if (random.chance(0.5)) {
    const Time first_idle = partial_.bookings().first_idle(node, time, due);
    if (first_idle != never) time = first_idle;
  }
  return {node, time, time};
}

void RuinAndRecreate::ruin(Region region, Random& random) {
  const Time reach = region_reach * mean_duration_ * random.unit();
  region = {region.node, region.from - reach, region.until + reach};
  nearby_.clear();
  const auto from = static_cast<float>(region.from);
  const auto until = static_cast<float>(region.until);
  for (const PartialPlan::Occupant& occupant : partial_.occupants(region.node)) {
    // One comparison, which is seldom true and so well predicted.
    if (std::max(occupant.start, from) <= std::min(occupant.end, until)) nearby_.push_back(occupant.task);
  }
  steps_ += std::ssize(partial_.occupants(region.node)) / 3;
  for (int count = random.between(least_removed_per_region, most_removed_per_region);
       count > 0 && !nearby_.empty(); --count) {
    std::swap(nearby_[random.below(nearby_.size())], nearby_.back());
    const Index task = nearby_.back();
    nearby_.pop_back();
    const model::Placement& placement = partial_.at(task);
    region = {region.node, std::min(region.from, placement.start), std::max(region.until, placement.end)};
    removed_.push_back({task, placement, true});
    partial_.remove(task);
  }
  regions_.push_back(region);
}

/// Inserts heavy or wide tasks first, with noise, and either all as early or all as late as they fit.
bool RuinAndRecreate::recreate(double affordable_loss, Random& random) {
  const bool wide_first = random.chance(0.3);
  for (Removed& removed : removed_) {
    removed.priority = (wide_first ? removed.before.cores : weights_[removed.task]) * (1 + random.unit());
  }
  std::ranges::sort(removed_, std::greater{}, &Removed::priority);
  const bool late = random.chance(0.5);
  for (const Removed& removed : removed_) {
    if (random.chance(0.5)) std::swap(regions_.front(), regions_.back());
    if (std::ranges::any_of(regions_,
                            [&](const Region& region) { return try_insert(removed, region, late, random); }))
      continue;
    affordable_loss -= weights_[removed.task];
    if (affordable_loss < 0) return false;
  }
  return true;
}

bool RuinAndRecreate::try_insert(const Removed& removed, const Region& region, bool late, Random& random) {
  const Index task = removed.task;
  const Index node = region.node;
  steps_ += 10;
  if (!instance_.admits(task, node)) return false;
  const double added_dislike = instance_.dislike(task, node) - instance_.dislike(task, removed.before.node);
  if (added_dislike > 0 && removed.was_placed && random.chance(added_dislike)) return false;
  double cores = removed.before.cores;
  if (const int most = instance_.problem().shape_of(task).max_cores;
      most > instance_.least_cores(task) && random.chance(0.3)) {
    cores = random.between(static_cast<int>(std::ceil(instance_.least_cores(task))), most);
  }
  const Time duration = instance_.duration(task, node, cores);
  const Time first = std::max(partial_.ready(task, node), region.from - duration);
  const Time last = std::min(partial_.due(task, node) - duration, region.until);
  if (first > last + time_grain) return false;
  Bookings& bookings = partial_.bookings();
  const Time start =
      late ? bookings.latest(task, {node, none, last, last + duration, cores}, first - time_grain)
           : bookings.earliest(task, {node, none, first, first + duration, cores}, last + time_grain);
  if (start == never) return false;
  partial_.insert(task, {node, none, start, start + duration, cores});
  return true;
}

void RuinAndRecreate::accept() {
  for (const Removed& removed : removed_) {
    if (!partial_.booked(removed.task)) {
      unplaced_.push_back(removed.task);
    } else if (removed.was_placed) {
      weights_[removed.task] += weight_decay * (sizes_[removed.task] - weights_[removed.task]);
    }
  }
}

void RuinAndRecreate::undo() {
  for (const auto& [task, before, was_placed, priority] : removed_) {
    if (partial_.booked(task) && (!was_placed || partial_.at(task) != before)) partial_.remove(task);
  }
  for (const auto& [task, before, was_placed, priority] : removed_) {
    if (partial_.booked(task)) continue;
    was_placed ? partial_.insert(task, before) : partial_.set_times(task, before);
  }
}

}  // namespace blomers::planner
