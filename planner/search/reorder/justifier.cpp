#include "planner/search/reorder/justifier.hpp"

#include <algorithm>
#include <functional>

namespace blomers::planner {

Justifier::Justifier(const Instance& instance, Bookings& vacant, const model::Plan& plan,
                     const Subproblem& part, bool ignores_nodes)
    : part_(part),
      horizon_(std::max(std::ranges::max(part.due), plan.makespan) + 1),
      releases_{part.release, part.release},
      ends_(part.size()) {
  const model::Problem& problem = instance.problem();
  const ResourceTable& pool = instance.pool_resources();
  const std::vector<double> pool_peak = pool.peak(problem.pool_capacity);
  std::vector<Index> first_profiles(instance.node_count() + 1, none);
  for (const Index task : part.tasks) {
    const model::Placement& placement = plan.placements[task];
    const Index shape = problem.tasks[task].shape;
    durations_.push_back(placement.end - placement.start);
    const bool takes_time = durations_.back() > least_gain;
    if (takes_time && pool.asks(shape))
      add_uses(vacant.timeline(instance.node_count()), pool_peak, pool.demand(shape), first_profiles.back());
    if (takes_time && !(ignores_nodes && pool.asks(shape))) {
      for (const Index node : plan.nodes_of(problem, task)) {
        add_uses(vacant.timeline(node), instance.peak(node), vacant.demand(task, placement.cores),
                 first_profiles[node]);
      }
    }
    first_use_.push_back(static_cast<Index>(uses_.size()));
  }
}

/// A node or the pool gets its profiles when it is first used.
void Justifier::add_uses(const Timeline& timeline, Units peak, Units demand, Index& first_profile) {
  const bool is_new = first_profile == none;
  if (is_new) first_profile = static_cast<Index>(profiles_[forward].size());
  Index profile = first_profile;
  for (std::size_t first = 0; first < demand.size(); first += amounts_per_word, ++profile) {
    if (const Packed word = pack_amounts(demand, peak, first); word != 0) uses_.push_back({profile, word});
    if (!is_new) continue;
    profiles_[forward].emplace_back(timeline, peak, first, horizon_, false);
    profiles_[backward].emplace_back(timeline, peak, first, horizon_, true);
  }
}

void Justifier::set_target_end(Time end) {
  for (Index task = 0; task < part_.size(); ++task)
    releases_[backward][task] =
        horizon_ - std::min(part_.due[task], part_.in_target[task] != 0 ? end : never);
}

inline Time Justifier::place(std::vector<Profile>& profiles, Index task, Time ready) {
  const std::span<const Use> uses(uses_.data() + first_use_[task], uses_.data() + first_use_[task + 1]);
  const Time duration = durations_[task];
  Time start = ready;
  // Round the profiles, until all of them in a row have room at the same start.
  for (std::size_t next = 0, agreed = 0; agreed < uses.size(); next = next + 1 < uses.size() ? next + 1 : 0) {
    const Time found = profiles[uses[next].profile].earliest(uses[next].demand, start, duration);
    agreed = found > start ? 1 : agreed + 1;
    start = found;
  }
  for (const Use& use : uses) profiles[use.profile].hold(use.demand, start, start + duration);
  return start + duration;
}

Time Justifier::pack(Direction direction, std::span<const Index> list, Time most_lateness) {
  for (Profile& profile : profiles_[direction]) profile.clear();
  const std::vector<Time>& tails = releases_[1 - direction];
  Time lateness = -never;
  for (const Index task : list) {
    Time ready = releases_[direction][task];
    for (const Index other : part_.neighbours[direction][task]) ready = std::max(ready, ends_[other]);
    ends_[task] = place(profiles_[direction], task, ready);
    lateness = std::max(lateness, ends_[task] + tails[task] - horizon_);
    if (lateness > most_lateness) break;
  }
  return lateness;
}

/// An insertion sort, since the reversed list is nearly in order. It is stable, and so keeps precedence.
void Justifier::list_by_end(std::span<const Index> list, std::vector<Index>& sorted) const {
  sorted.resize(list.size());
  for (std::size_t count = 0; count < list.size(); ++count) {
    const Index task = list[list.size() - 1 - count];
    std::size_t place = count;
    for (; place > 0 && ends_[sorted[place - 1]] < ends_[task]; --place) sorted[place] = sorted[place - 1];
    sorted[place] = task;
  }
}

Time Justifier::target_end() const {
  Time end = 0;
  for (Index task = 0; task < part_.size(); ++task)
    end = std::max(end, part_.in_target[task] != 0 ? ends_[task] : 0);
  return end;
}

std::vector<Time> Justifier::starts() const {
  std::vector<Time> starts(ends_.size());
  std::ranges::transform(ends_, durations_, starts.begin(), std::minus{});
  return starts;
}

}  // namespace blomers::planner
