#include "scheduler/planner/pools/squeeze.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "scheduler/planner/pools/fair_share.hpp"

namespace blomers::planner {

Squeeze::Squeeze(const Instance& instance)
    : instance_(instance), draft_(instance), sizes_(instance.task_count()) {
  const std::size_t width = instance.node_ledger().width();
  std::vector<double> supply(width), use(width);
  for (Index node = 0; node < instance.node_count(); ++node) {
    for (std::size_t r = 0; r < width; ++r)
      supply[r] += instance.peak(node)[r] * instance.problem().nodes[node].speed;
  }
  const auto time_of = [&](Index task) {
    const auto& entry = instance.problem().tasks[task];
    return entry.durations == none ? entry.estimate : instance.shortest_duration(task);
  };
  for (const Index task : instance.precedence().order()) {
    const Units demand = instance.node_ledger().demand(instance.problem().tasks[task].shape);
    for (std::size_t r = 0; r < width; ++r) use[r] += demand[r] * time_of(task) / std::max(supply[r], 1.0);
  }
  const double most = std::max(std::ranges::max(use), 1e-30);
  for (const Index task : instance.precedence().order()) {
    const Units demand = instance.node_ledger().demand(instance.problem().tasks[task].shape);
    for (std::size_t r = 0; r < width; ++r) {
      sizes_[task] += std::pow(use[r] / most, 6) * demand[r] * time_of(task) / std::max(supply[r], 1.0);
    }
    sizes_[task] = std::pow(sizes_[task], 1);
    mean_size_ += sizes_[task] / instance.task_count();
    reach_ += instance.mean_duration(task) / instance.task_count();
  }
}

bool Squeeze::begin(const model::Plan& plan, std::vector<Time> job_dues, Effort& effort) {
  draft_.load(plan, std::move(job_dues));
  homeless_.clear();
  weights_ = sizes_;
  open_nodes_.assign(instance_.node_count(), instance_.problem().policy == model::Policy::packing ? 0 : 1);
  for (const model::Placement& placement : plan.placements) {
    if (placement.placed() && placement.end > 0) open_nodes_[placement.node] = 1;
  }
  for (const Index task : std::views::reverse(instance_.precedence().order())) {
    model::Placement placement = draft_.at(task);
    if (!effort.spend(draft_.take_steps())) return false;
    if (!placement.placed()) continue;
    const Time due = draft_.due(task, placement.node);
    if (placement.end <= due + time_grain) continue;
    placement.end = due;
    placement.start = std::min(placement.start, due - instance_.shortest_duration(task));
    if (!draft_.movable(task) || placement.start < instance_.release(task) - time_grain) return false;
    draft_.lift(task);
    draft_.pencil_in(task, placement);
    homeless_.push_back(task);
  }
  return true;
}

double Squeeze::homeless_work() const {
  double sum = 0;
  for (const Index task : homeless_) sum += sizes_[task];
  return sum / mean_size_;
}

bool Squeeze::run(std::int64_t steps, Random& random, Effort& effort) {
  const std::int64_t end = effort.spent() + steps;
  while (!homeless_.empty() && effort.spent() < end &&
         effort.spend(draft_.take_steps() + std::exchange(steps_, 100)))
    move(random);
  return homeless_.empty();
}

void Squeeze::move(Random& random) {
  lifted_.clear();
  patches_.clear();
  const std::size_t seekers = std::min<std::size_t>(homeless_.size(), 3);
  double gain = 0;
  for (std::size_t i = 0; i < seekers; ++i) {
    const std::size_t last = homeless_.size() - 1 - i;
    std::swap(homeless_[random.below(last + 1)], homeless_[last]);
    const Index task = homeless_[last];
    weights_[task] += 1e-4 * sizes_[task] + 0 * mean_size_;
    lifted_.push_back({task, draft_.at(task), false});
    gain += weights_[task];
  }
  clear_patches(lifted_[0].task, random);
  const double slack = -0.005 * mean_size_ * std::log(1 - random.unit());
  if (refill(gain + slack + 1e-9 * mean_size_, random)) {
    homeless_.resize(homeless_.size() - seekers);
    keep();
  } else {
    undo();
  }
}

Index Squeeze::node_for(Index task, Random& random) const {
  const std::span<const Index> hosts = instance_.hosts(task);
  return hosts[std::min(random.below(hosts.size()),
                        random.chance(0.5) ? random.below(hosts.size()) : hosts.size())];
}

void Squeeze::clear_patches(Index seeker, Random& random) {
  const int count = 1 + (random.chance(0.7) ? 1 + (random.chance(0) ? 1 : 0) : 0);
  for (int i = 0; i < count; ++i) {
    const Index task = i == 0 ? seeker : lifted_[random.below(lifted_.size())].task;
    const Index node = node_for(task, random);
    if (open_nodes_[node] == 0) continue;
    const Time ready = draft_.ready(task, node);
    const Time due = draft_.due(task, node);
    Time time = ready + random.unit() * (due - ready);
    if (random.chance(i == 0 ? 0.5 : 0.5)) {
      const Time vacancy = draft_.bookings().vacancy(node, time, due);
      if (vacancy != never) time = vacancy;
    }
    clear_patch(node, time, random);
  }
}

void Squeeze::clear_patch(Index node, Time time, Random& random) {
  const Time reach = 0.5 * reach_ * random.unit();
  Patch patch{node, time - reach, time + reach};
  nearby_.clear();
  const auto from = static_cast<float>(patch.from);
  const auto until = static_cast<float>(patch.until);
  for (const Draft::Tenant& tenant : draft_.tenants(node)) {
    if ((tenant.end >= from) & (tenant.start <= until)) nearby_.push_back(tenant.task);
  }
  steps_ += std::ssize(draft_.tenants(node)) / 3;
  for (int count = random.between(1, 5); count > 0 && !nearby_.empty(); --count) {
    std::swap(nearby_[random.below(nearby_.size())], nearby_.back());
    const Index task = nearby_.back();
    nearby_.pop_back();
    const model::Placement& placement = draft_.at(task);
    patch.from = std::min(patch.from, placement.start);
    patch.until = std::max(patch.until, placement.end);
    lifted_.push_back({task, placement, true});
    draft_.lift(task);
  }
  patches_.push_back(patch);
}

bool Squeeze::refill(double affordable_loss, Random& random) {
  const bool wide_first = random.chance(0.3);
  for (Lifted& lifted : lifted_) {
    lifted.turn =
        (wide_first ? instance_.least_cores(lifted.task) : weights_[lifted.task]) * (1 + 1 * random.unit());
  }
  std::ranges::sort(lifted_, std::greater{}, &Lifted::turn);
  const bool late = random.chance(0.5);
  for (const Lifted& lifted : lifted_) {
    if (settle(lifted.task, late, random)) continue;
    affordable_loss -= weights_[lifted.task];
    if (affordable_loss < 0) return false;
  }
  return true;
}

bool Squeeze::settle(Index task, bool late, Random& random) {
  const std::size_t first = random.below(std::max<std::size_t>(patches_.size(), 1));
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    const Patch& patch = patches_[(first + i) % patches_.size()];
    steps_ += 10;
    if (!instance_.admits(task, patch.node)) continue;
    const double cores = draft_.at(task).cores;
    const Time duration = instance_.duration(task, patch.node, cores);
    const Time from = std::max(draft_.ready(task, patch.node), patch.from - duration);
    const Time until = std::min(draft_.due(task, patch.node) - duration, patch.until);
    if (from > until + time_grain) continue;
    const Time start = late ? draft_.bookings().latest(
                                  task, {patch.node, none, until, until + duration, cores}, from - time_grain)
                            : draft_.bookings().earliest(
                                  task, {patch.node, none, from, from + duration, cores}, until + time_grain);
    if (start == never) continue;
    draft_.put(task, {patch.node, none, start, start + duration, cores});
    return true;
  }
  return false;
}

void Squeeze::keep() {
  for (const Lifted& lifted : lifted_) {
    if (!draft_.booked(lifted.task))
      homeless_.push_back(lifted.task);
    else if (lifted.had_home)
      weights_[lifted.task] += 0.1 * (sizes_[lifted.task] - weights_[lifted.task]);
  }
}

void Squeeze::undo() {
  for (const Lifted& lifted : lifted_) {
    if (draft_.booked(lifted.task) && (!lifted.had_home || draft_.at(lifted.task) != lifted.before))
      draft_.lift(lifted.task);
  }
  for (const Lifted& lifted : lifted_) {
    if (draft_.booked(lifted.task)) continue;
    if (lifted.had_home) {
      draft_.put(lifted.task, lifted.before);
    } else {
      draft_.pencil_in(lifted.task, lifted.before);
    }
  }
}

}  // namespace blomers::planner
