#include "planner/search/independent/ejection_search.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::planner::independent {
namespace {

/// The target lies this part of the way from the best makespan to the bound.
constexpr double ambition = 0.06;
constexpr float fine_growth = 1.2F;
/// Now and then, each rate over its base is taken to this power.
constexpr float fine_memory = 0.9F;
constexpr float rate_factor_when_stuck = 30;
constexpr float highest_rate = 1e6F;
constexpr Index most_first_exits = 64;

}  // namespace

std::vector<Time> loads_of(const Choices& choices, const Assignment& assignment) {
  std::vector<Time> loads(choices.machine_count, 0);
  for (const Index choice : assignment) loads[choices.all[choice].machine] += choices.all[choice].time;
  return loads;
}

EjectionSearch::EjectionSearch(const Choices& choices, const std::vector<double>& prices, Time bound,
                               bool use_vectors)
    : choices_(choices),
      prices_(prices),
      bound_(bound),
      least_gain_(choices.all_whole() ? 1 : 0),
      use_vectors_(use_vectors && has_vector_instructions()),
      exits_(choices.machine_count) {
  // A machine that the relaxation leaves partly idle has no price, but must still keep the target.
  const double least_price = 0.02 / choices.machine_count;
  // With few tasks to a machine, each move is coarse and the prices say less, so fines weigh more.
  const double severity = 0.15 + 1.5 * choices.machine_count / choices.task_count();
  for (const double price : prices)
    base_rates_.push_back(static_cast<float>(severity * std::max(price, least_price)));
  fines_.excess.resize(prices.size());
}

void EjectionSearch::improve(Assignment& assignment, const Offers& offers, int steps, Random& random,
                             WorkBudget& effort) {
  offers_ = &offers;
  load(assignment);
  Time best = std::ranges::max(loads_);
  aim_below(best);
  for (int step = 0; step < steps && !meets_bound(best, bound_) && !effort.exhausted(); ++step) {
    const Index machine = choose_machine(random);
    const Chain chain = cheapest_chain(machine, random, effort);
    if (!chain.first) {
      if (loads_[machine] > target_) raise_fine(machine);
      continue;
    }
    take(*chain.first);
    if (chain.second) take(*chain.second);
    // Loads are kept by adding and subtracting, so a tie may look like a gain.
    const auto spoils = [&](Index other) { return meets_bound(best, loads_[other]); };
    if (std::ranges::any_of(overloaded_, spoils)) continue;
    best = std::ranges::max(loads_);
    assignment = assignment_;
    aim_below(best);
  }
}

void EjectionSearch::load(const Assignment& assignment) {
  assignment_ = assignment;
  loads_ = loads_of(choices_, assignment);
  unit_ = std::max(std::ranges::max(loads_), 1e-9);
  fines_.rate = base_rates_;
  rank_limits_.assign(loads_.size(), choices_.task_count() + 20 * choices_.machine_count);
  for (Exits& exits : exits_) exits.clear();
  for (Index task = 0; task < choices_.task_count(); ++task) open_exits(task);
}

void EjectionSearch::aim_below(Time makespan) {
  target_ = makespan - std::max(ambition * (makespan - bound_), least_gain_);
  overloaded_.clear();
  for (Index machine = 0; machine < choices_.machine_count; ++machine) {
    fines_.excess[machine] = static_cast<float>((loads_[machine] - target_) / unit_);
    if (loads_[machine] > target_) overloaded_.push_back(machine);
  }
}

Index EjectionSearch::choose_machine(Random& random) const {
  if (overloaded_.empty() || random.chance(0.1)) return random.below(choices_.machine_count);
  return overloaded_[random.below(overloaded_.size())];
}

EjectionSearch::Chain EjectionSearch::cheapest_chain(Index machine, Random& random, WorkBudget& effort) {
  const auto fine = [&](Index at, float excess) { return fines_.rate[at] * std::max(excess, 0.0F); };
  const Exits& exits = exits_[machine];
  const float excess = fines_.excess[machine];
  Chain best;
  Index position = exits.size() > most_first_exits ? random.below(exits.size()) : 0;
  std::int64_t steps = 10;
  for (Index left = std::min(exits.size(), most_first_exits); left > 0; --left) {
    const Exit first = exits[position];
    if (++position == exits.size()) position = 0;
    const Index next = first.machine;
    const float next_excess = fines_.excess[next] + first.burden;
    const float opening = first.surcharge + fine(machine, excess - first.relief) - fine(machine, excess) -
                          fine(next, fines_.excess[next]);
    if (const float cost = opening + fine(next, next_excess); cost < best.cost) best = {cost, first};
    if (opening >= best.cost || next_excess <= 0) continue;

    const Exits& onward = exits_[next];
    fines_.excess[machine] = excess - first.relief;
    const auto [cost, where] = use_vectors_
                                   ? onward.cheapest_by_vectors(next_excess, fines_.rate[next], fines_)
                                   : onward.cheapest(next_excess, fines_.rate[next], fines_);
    if (opening + cost < best.cost) best = {opening + cost, first, onward[where]};
    steps += 4 + onward.size() / 4;
  }
  fines_.excess[machine] = excess;
  effort.spend(steps);
  return best;
}

void EjectionSearch::take(const Exit& exit) {
  const Choice& from = choices_.all[assignment_[exit.task]];
  exits_[from.machine].remove_task(exit.task);
  set_load(from.machine, loads_[from.machine] - from.time);
  set_load(exit.machine, loads_[exit.machine] + choices_.all[exit.choice].time);
  assignment_[exit.task] = exit.choice;
  open_exits(exit.task);
}

void EjectionSearch::open_exits(Index task) {
  const Choice& here = choices_.all[assignment_[task]];
  for (const auto [choice, rank] : offers_->of(task)) {
    if (rank > rank_limits_[here.machine]) break;
    if (choice == assignment_[task]) continue;
    const Choice& there = choices_.all[choice];
    const double surcharge = prices_[there.machine] * there.time - prices_[here.machine] * here.time;
    exits_[here.machine].add({task, choice, there.machine, static_cast<float>(here.time / unit_),
                              static_cast<float>(there.time / unit_), static_cast<float>(surcharge / unit_)});
  }
}

void EjectionSearch::set_load(Index machine, Time load) {
  if (load > target_ && loads_[machine] <= target_) overloaded_.push_back(machine);
  if (load <= target_ && loads_[machine] > target_) std::erase(overloaded_, machine);
  loads_[machine] = load;
  fines_.excess[machine] = static_cast<float>((load - target_) / unit_);
}

void EjectionSearch::raise_fine(Index machine) {
  const float dearest = rate_factor_when_stuck * base_rates_[machine];
  fines_.rate[machine] = std::min(fines_.rate[machine] * fine_growth, highest_rate);
  if (fines_.rate[machine] > dearest && rank_limits_[machine] < offers_->size()) widen_exits(machine);
  // Forgetting sooner would cap the fines of a few machines too low to move a long task.
  if (++raises_ < std::max(choices_.machine_count, 16)) return;
  raises_ = 0;
  for (std::size_t m = 0; m < loads_.size(); ++m)
    fines_.rate[m] = base_rates_[m] * std::pow(fines_.rate[m] / base_rates_[m], fine_memory);
}

/// For a machine whose cheap exits lead nowhere, however high its fine.
void EjectionSearch::widen_exits(Index machine) {
  rank_limits_[machine] *= 2;
  fines_.rate[machine] /= 4;
  exits_[machine].clear();
  for (Index task = 0; task < choices_.task_count(); ++task) {
    if (choices_.all[assignment_[task]].machine == machine) open_exits(task);
  }
}

}  // namespace blomers::planner::independent
