#include "planner/search/independent/ejection_search.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::planner::independent {
namespace {

/// The target lies this fraction of the way from the best makespan to the bound.
constexpr double target_fraction = 0.06;
constexpr float penalty_growth = 1.2F;
/// Periodically, each rate's ratio to its base rate is raised to this power.
constexpr float penalty_decay = 0.9F;
constexpr float rate_factor_when_stuck = 30;
constexpr float highest_rate = 1e6F;
constexpr Index most_first_moves = 64;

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
      moves_(choices.machine_count) {
  // A machine that the relaxation leaves partly idle has no price, but must still keep the target.
  const double least_price = 0.02 / choices.machine_count;
  // With few tasks to a machine, each move is coarse and the prices say less, so penalties weigh more.
  const double severity = 0.15 + 1.5 * choices.machine_count / choices.task_count();
  for (const double price : prices)
    base_rates_.push_back(static_cast<float>(severity * std::max(price, least_price)));
  penalties_.excess.resize(prices.size());
}

void EjectionSearch::improve(Assignment& assignment, const CandidateList& candidates, int steps,
                             Random& random, WorkBudget& budget) {
  candidates_ = &candidates;
  load(assignment);
  Time best = std::ranges::max(loads_);
  aim_below(best);
  for (int step = 0; step < steps && !meets_bound(best, bound_) && !budget.exhausted(); ++step) {
    const Index machine = choose_machine(random);
    const Chain chain = cheapest_chain(machine, random, budget);
    if (!chain.first) {
      if (loads_[machine] > target_) raise_penalty(machine);
      continue;
    }
    apply(*chain.first);
    if (chain.second) apply(*chain.second);
    // Loads are kept by adding and subtracting, so a tie may look like a gain.
    const auto at_best = [&](Index other) { return meets_bound(best, loads_[other]); };
    if (std::ranges::any_of(overloaded_, at_best)) continue;
    best = std::ranges::max(loads_);
    assignment = assignment_;
    aim_below(best);
  }
}

void EjectionSearch::load(const Assignment& assignment) {
  assignment_ = assignment;
  loads_ = loads_of(choices_, assignment);
  unit_ = std::max(std::ranges::max(loads_), 1e-9);
  penalties_.rate = base_rates_;
  rank_limits_.assign(loads_.size(), choices_.task_count() + 20 * choices_.machine_count);
  for (MoveList& moves : moves_) moves.clear();
  for (Index task = 0; task < choices_.task_count(); ++task) add_moves(task);
}

void EjectionSearch::aim_below(Time makespan) {
  target_ = makespan - std::max(target_fraction * (makespan - bound_), least_gain_);
  overloaded_.clear();
  for (Index machine = 0; machine < choices_.machine_count; ++machine) {
    penalties_.excess[machine] = static_cast<float>((loads_[machine] - target_) / unit_);
    if (loads_[machine] > target_) overloaded_.push_back(machine);
  }
}

Index EjectionSearch::choose_machine(Random& random) const {
  if (overloaded_.empty() || random.chance(0.1)) return random.below(choices_.machine_count);
  return overloaded_[random.below(overloaded_.size())];
}

EjectionSearch::Chain EjectionSearch::cheapest_chain(Index machine, Random& random, WorkBudget& budget) {
  const auto penalty = [&](Index at, float excess) { return penalties_.rate[at] * std::max(excess, 0.0F); };
  const MoveList& moves = moves_[machine];
  const float excess = penalties_.excess[machine];
  Chain best;
  Index position = moves.size() > most_first_moves ? random.below(moves.size()) : 0;
  std::int64_t steps = 10;
  for (Index left = std::min(moves.size(), most_first_moves); left > 0; --left) {
    const Move first = moves[position];
    if (++position == moves.size()) position = 0;
    const Index next = first.machine;
    const float next_excess = penalties_.excess[next] + first.time_there;
    const float opening = first.cost_change + penalty(machine, excess - first.time_here) -
                          penalty(machine, excess) - penalty(next, penalties_.excess[next]);
    if (const float cost = opening + penalty(next, next_excess); cost < best.cost) best = {cost, first};
    if (opening >= best.cost || next_excess <= 0) continue;

    const MoveList& onward = moves_[next];
    penalties_.excess[machine] = excess - first.time_here;
    const auto [cost, where] =
        use_vectors_ ? onward.cheapest_by_vectors(next_excess, penalties_.rate[next], penalties_)
                     : onward.cheapest(next_excess, penalties_.rate[next], penalties_);
    if (opening + cost < best.cost) best = {opening + cost, first, onward[where]};
    steps += 4 + onward.size() / 4;
  }
  penalties_.excess[machine] = excess;
  budget.spend(steps);
  return best;
}

void EjectionSearch::apply(const Move& move) {
  const Choice& from = choices_.all[assignment_[move.task]];
  moves_[from.machine].remove_task(move.task);
  set_load(from.machine, loads_[from.machine] - from.time);
  set_load(move.machine, loads_[move.machine] + choices_.all[move.choice].time);
  assignment_[move.task] = move.choice;
  add_moves(move.task);
}

void EjectionSearch::add_moves(Index task) {
  const Choice& here = choices_.all[assignment_[task]];
  for (const auto [choice, rank] : candidates_->of(task)) {
    if (rank > rank_limits_[here.machine]) break;
    if (choice == assignment_[task]) continue;
    const Choice& there = choices_.all[choice];
    const double cost_change = prices_[there.machine] * there.time - prices_[here.machine] * here.time;
    moves_[here.machine].add({task, choice, there.machine, static_cast<float>(here.time / unit_),
                              static_cast<float>(there.time / unit_),
                              static_cast<float>(cost_change / unit_)});
  }
}

void EjectionSearch::set_load(Index machine, Time load) {
  if (load > target_ && loads_[machine] <= target_) overloaded_.push_back(machine);
  if (load <= target_ && loads_[machine] > target_) std::erase(overloaded_, machine);
  loads_[machine] = load;
  penalties_.excess[machine] = static_cast<float>((load - target_) / unit_);
}

void EjectionSearch::raise_penalty(Index machine) {
  const float stuck_rate = rate_factor_when_stuck * base_rates_[machine];
  penalties_.rate[machine] = std::min(penalties_.rate[machine] * penalty_growth, highest_rate);
  if (penalties_.rate[machine] > stuck_rate && rank_limits_[machine] < candidates_->size())
    widen_moves(machine);
  // Decaying sooner would cap the penalties of a few machines too low to move a long task.
  if (++raises_ < std::max(choices_.machine_count, 16)) return;
  raises_ = 0;
  for (std::size_t m = 0; m < loads_.size(); ++m)
    penalties_.rate[m] = base_rates_[m] * std::pow(penalties_.rate[m] / base_rates_[m], penalty_decay);
}

/// For a machine whose cheap moves never help, however high its penalty.
void EjectionSearch::widen_moves(Index machine) {
  rank_limits_[machine] *= 2;
  penalties_.rate[machine] /= 4;
  moves_[machine].clear();
  for (Index task = 0; task < choices_.task_count(); ++task) {
    if (choices_.all[assignment_[task]].machine == machine) add_moves(task);
  }
}

}  // namespace blomers::planner::independent
