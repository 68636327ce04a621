#include "planner/search/ruin_recreate/ruin_and_recreate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "planner/search/ruin_recreate/sizes.hpp"

namespace blomers::planner {
namespace {

// Chances and rates are for each move. Lengths are in mean durations, and weights in mean sizes.
constexpr double shove_chance = 0.001;
constexpr double parting_chance = 0.01;
constexpr double parting_reach = 3;
constexpr int moves_after_parting = 5;
constexpr std::size_t seekers_in_a_move = 3;
constexpr double second_patch_chance = 0.7;
constexpr double patch_reach = 0.5;
constexpr int least_lifted_in_a_patch = 2;
constexpr int most_lifted_in_a_patch = 4;
constexpr double weight_growth = 2e-4;
constexpr double weight_decay = 0.1;
constexpr double temperature = 0.02;

}  // namespace

RuinAndRecreate::RuinAndRecreate(const Instance& instance, const Parts& parts)
    : instance_(instance),
      parts_(parts),
      revision_(instance),
      leeway_(instance, revision_),
      sizes_(task_sizes(instance)) {
  for (const Index task : instance.precedence().order()) mean_duration_ += instance.mean_duration(task);
  mean_duration_ /= static_cast<double>(instance.precedence().order().size());
}

bool RuinAndRecreate::begin(const model::Plan& plan, std::vector<Time> job_dues, WorkBudget& effort) {
  revision_.load(plan, std::move(job_dues));
  leeway_.measure();
  homeless_.clear();
  weights_ = sizes_;
  moves_at_parting_ = 0;
  open_nodes_.assign(instance_.node_count(), instance_.problem().policy == model::Policy::packing ? 0 : 1);
  for (const model::Placement& placement : plan.placements) {
    if (placement.placed() && placement.end > 0) open_nodes_[placement.node] = 1;
  }
  for (const Index task : std::views::reverse(instance_.precedence().order())) {
    if (!effort.spend(revision_.take_steps() + 20)) return false;
    model::Placement placement = revision_.at(task);
    if (!placement.placed()) continue;
    const Time due = revision_.due(task, placement.node);
    if (placement.end <= due + time_grain) continue;
    placement.end = due;
    placement.start = std::min(placement.start, due - instance_.shortest_duration(task));
    if (!revision_.movable(task) || placement.start < leeway_.first_start(task) - time_grain) return false;
    revision_.lift(task);
    revision_.pencil_in(task, placement);
    homeless_.push_back(task);
  }
  return true;
}

void RuinAndRecreate::relax(const std::vector<Time>& job_dues) {
  revision_.put_off(job_dues);
  leeway_.measure();
}

bool RuinAndRecreate::run(std::int64_t patience, Random& random, WorkBudget& effort) {
  double least = never;
  std::int64_t last_gain = effort.spent();
  while (!homeless_.empty() && effort.spent() - last_gain < patience) {
    for (int i = 0; i < 16 && !homeless_.empty(); ++i) {
      stir(random);
      move(random);
      if (!effort.spend(revision_.take_steps() + std::exchange(steps_, 100))) return homeless_.empty();
    }
    double size = 0;
    for (const Index task : homeless_) size += sizes_[task];
    steps_ += std::ssize(homeless_);
    if (size > 0.98 * least) continue;
    least = size;
    last_gain = effort.spent();
  }
  return homeless_.empty();
}

/// Now and then, changes that place no task but open the way for moves.
void RuinAndRecreate::stir(Random& random) {
  const Index task = homeless_[random.below(homeless_.size())];
  if (parts_.shoving && random.chance(shove_chance)) leeway_.shove(task, mean_duration_, random, homeless_);
  if (parts_.parting && random.chance(parting_chance)) {
    parting_ = spot_for(task, random);
    revision_.part(parting_.node, parting_.from, parting_reach * mean_duration_);
    moves_at_parting_ = moves_after_parting;
  }
}

void RuinAndRecreate::move(Random& random) {
  lifted_.clear();
  patches_.clear();
  const std::size_t seekers = std::min(homeless_.size(), seekers_in_a_move);
  double affordable_loss = 1e-9 - temperature * std::log(1 - random.unit());
  for (std::size_t last = homeless_.size() - 1; lifted_.size() < seekers; --last) {
    std::swap(homeless_[random.below(last + 1)], homeless_[last]);
    const Index task = homeless_[last];
    if (parts_.weighting) weights_[task] += weight_growth * sizes_[task];
    lifted_.push_back({task, revision_.at(task), false});
    affordable_loss += weights_[task];
  }
  clear_patch(moves_at_parting_ > 0 ? parting_ : spot_for(lifted_[0].task, random), random);
  moves_at_parting_ = std::max(moves_at_parting_ - 1, 0);
  if (random.chance(second_patch_chance))
    clear_patch(spot_for(lifted_[random.below(lifted_.size())].task, random), random);
  if (!refill(affordable_loss, random)) return undo();
  homeless_.resize(homeless_.size() - seekers);
  keep();
}

/// A moment in the task's window on one of its hosts. Fast hosts and idle cores are favoured.
RuinAndRecreate::Patch RuinAndRecreate::spot_for(Index task, Random& random) {
  const std::span<const Index> hosts = instance_.hosts(task);
  std::size_t place = random.below(hosts.size());
  if (random.chance(0.5)) place = std::min(place, random.below(hosts.size()));
  for (std::size_t left = hosts.size(); left > 1 && open_nodes_[hosts[place]] == 0; --left) {
    place = (place + 1) % hosts.size();
    ++steps_;
  }
  const Index node = hosts[place];
  const Time ready = revision_.ready(task, node);
  const Time due = revision_.due(task, node);
  Time time = ready + random.unit() * (due - ready);
  if (random.chance(0.5)) {
    const Time vacancy = revision_.bookings().vacancy(node, time, due);
    if (vacancy != never) time = vacancy;
  }
  return {node, time, time};
}

void RuinAndRecreate::clear_patch(Patch patch, Random& random) {
  const Time reach = patch_reach * mean_duration_ * random.unit();
  patch = {patch.node, patch.from - reach, patch.until + reach};
  nearby_.clear();
  const auto from = static_cast<float>(patch.from);
  const auto until = static_cast<float>(patch.until);
  for (const PartialPlan::Tenant& tenant : revision_.tenants(patch.node)) {
    // One comparison, which is seldom true and so well predicted.
    if (std::max(tenant.start, from) <= std::min(tenant.end, until)) nearby_.push_back(tenant.task);
  }
  steps_ += std::ssize(revision_.tenants(patch.node)) / 3;
  for (int count = random.between(least_lifted_in_a_patch, most_lifted_in_a_patch);
       count > 0 && !nearby_.empty(); --count) {
    std::swap(nearby_[random.below(nearby_.size())], nearby_.back());
    const Index task = nearby_.back();
    nearby_.pop_back();
    const model::Placement& placement = revision_.at(task);
    patch = {patch.node, std::min(patch.from, placement.start), std::max(patch.until, placement.end)};
    lifted_.push_back({task, placement, true});
    revision_.lift(task);
  }
  patches_.push_back(patch);
}

/// Heavy or wide tasks go first, give or take, and all as early or all as late as they can.
bool RuinAndRecreate::refill(double affordable_loss, Random& random) {
  const bool wide_first = random.chance(0.3);
  for (Lifted& lifted : lifted_) {
    lifted.turn = (wide_first ? lifted.before.cores : weights_[lifted.task]) * (1 + random.unit());
  }
  std::ranges::sort(lifted_, std::greater{}, &Lifted::turn);
  const bool late = random.chance(0.5);
  for (const Lifted& lifted : lifted_) {
    if (random.chance(0.5)) std::swap(patches_.front(), patches_.back());
    if (std::ranges::any_of(patches_,
                            [&](const Patch& patch) { return settle(lifted, patch, late, random); }))
      continue;
    affordable_loss -= weights_[lifted.task];
    if (affordable_loss < 0) return false;
  }
  return true;
}

bool RuinAndRecreate::settle(const Lifted& lifted, const Patch& patch, bool late, Random& random) {
  const Index task = lifted.task;
  const Index node = patch.node;
  steps_ += 10;
  if (!instance_.admits(task, node)) return false;
  const double distaste = instance_.dislike(task, node) - instance_.dislike(task, lifted.before.node);
  if (distaste > 0 && lifted.had_home && random.chance(distaste)) return false;
  double cores = lifted.before.cores;
  if (const int most = instance_.problem().shape_of(task).max_cores;
      most > instance_.least_cores(task) && random.chance(0.3)) {
    cores = random.between(static_cast<int>(std::ceil(instance_.least_cores(task))), most);
  }
  const Time duration = instance_.duration(task, node, cores);
  const Time first = std::max(revision_.ready(task, node), patch.from - duration);
  const Time last = std::min(revision_.due(task, node) - duration, patch.until);
  if (first > last + time_grain) return false;
  Bookings& bookings = revision_.bookings();
  const Time start =
      late ? bookings.latest(task, {node, none, last, last + duration, cores}, first - time_grain)
           : bookings.earliest(task, {node, none, first, first + duration, cores}, last + time_grain);
  if (start == never) return false;
  revision_.put(task, {node, none, start, start + duration, cores});
  return true;
}

void RuinAndRecreate::keep() {
  for (const Lifted& lifted : lifted_) {
    if (!revision_.booked(lifted.task)) {
      homeless_.push_back(lifted.task);
    } else if (lifted.had_home) {
      weights_[lifted.task] += weight_decay * (sizes_[lifted.task] - weights_[lifted.task]);
    }
  }
}

void RuinAndRecreate::undo() {
  for (const auto& [task, before, had_home, turn] : lifted_) {
    if (revision_.booked(task) && (!had_home || revision_.at(task) != before)) revision_.lift(task);
  }
  for (const auto& [task, before, had_home, turn] : lifted_) {
    if (revision_.booked(task)) continue;
    had_home ? revision_.put(task, before) : revision_.pencil_in(task, before);
  }
}

}  // namespace blomers::planner
