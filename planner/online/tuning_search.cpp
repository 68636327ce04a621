#include "planner/online/tuning_search.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "planner/online/simulator.hpp"

namespace blomers::online {

namespace {

constexpr std::int64_t steps_between_stops = 10'000;
constexpr int least_draws = 6;
constexpr int most_draws = 64;
/// A smaller part of the loss is not worth a change.
constexpr double least_gain = 0.005;

std::vector<std::optional<Tuning>> rivals_of(const std::optional<Tuning>& current,
                                             const model::Problem& problem) {
  std::vector<std::optional<Tuning>> tunings{current};
  const auto add = [&](const std::optional<Tuning>& tuning) {
    if (std::ranges::count(tunings, tuning) == 0) tunings.push_back(tuning);
  };
  const auto vary = [&](auto member, auto... values) {
    for (const auto value : {values...}) {
      Tuning varied = current.value_or(Tuning{});
      varied.*member = value;
      add(varied);
    }
  };
  add(Tuning{});
  add(std::nullopt);
  vary(&Tuning::keeps_order, false, true);
  const auto differ = [](const auto& a, const auto& b) { return a.demand != b.demand; };
  if (std::ranges::adjacent_find(problem.shapes, differ) != problem.shapes.end()) {
    vary(&Tuning::width_weight, 0.0, 0.3, 1.0);
  }
  const auto differ_in_speed = [](const auto& a, const auto& b) { return a.speed != b.speed; };
  if (std::ranges::adjacent_find(problem.nodes, differ_in_speed) != problem.nodes.end()) {
    vary(&Tuning::caution, 0.0, 0.5, 1.0, 1.4);
    vary(&Tuning::fill, 0.6, 0.9, 1.1);
    vary(&Tuning::thrift, 0.0, 0.6, 0.9);
  }
  return tunings;
}

/// The sum of the batches' ends, in which an earlier tier and lateness count for more.
class Loss {
 public:
  Loss(const UncertainProblem& problem, const model::Plan& plan)
      : jobs_(problem.problem().jobs), batch_of_(jobs_.size()) {
    const Priorities priorities(problem, plan, {.keeps_order = true});
    for (Index task = 0; task < problem.instance().task_count(); ++task)
      batch_of_[problem.problem().tasks[task].job] = priorities.batch_of(task);
    for (const Priorities::Batch& batch : priorities.batches())
      weights_.push_back(std::pow(tier_weight, -std::min(batch.tier, 8)));
  }

  double of(const std::vector<Time>& job_ends) const {
    std::vector<Time> ends(weights_.size());
    double loss = 0;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      ends[batch_of_[job]] = std::max(ends[batch_of_[job]], job_ends[job]);
      loss += tier_weight * std::max(job_ends[job] - std::max(jobs_[job].deadline, 0.0), 0.0);
    }
    for (std::size_t batch = 0; batch < ends.size(); ++batch) loss += weights_[batch] * ends[batch];
    return loss;
  }

 private:
  static constexpr double tier_weight = 4;

  const std::vector<model::Problem::Job>& jobs_;
  std::vector<Index> batch_of_;
  std::vector<double> weights_;
};

struct Entrant {
  std::optional<Tuning> tuning;
  std::unique_ptr<Priorities> priorities;
  std::unique_ptr<Simulator> simulator;
  // Of its gain over the current tuning on each draw.
  int draws = 0;
  double sum = 0;
  double squares = 0;

  Simulator& simulator_for(const UncertainProblem& problem, const model::Plan& plan) {
    if (simulator) return *simulator;
    if (tuning) priorities = std::make_unique<Priorities>(problem, plan, *tuning);
    simulator =
        tuning ? std::make_unique<Simulator>(*priorities) : std::make_unique<Simulator>(problem, plan);
    return *simulator;
  }

  void add_gain(double gain) {
    ++draws;
    sum += gain;
    squares += gain * gain;
  }

  /// The mean gain, plus so many standard errors.
  double bound(double errors) const {
    const double mean = sum / draws;
    return mean + errors * std::sqrt(std::max(squares / draws - mean * mean, 0.0) / (draws - 1));
  }
};

}  // namespace

// A race: an entrant is dropped as soon as it is unlikely to beat the current tuning, or the leader.
std::optional<Tuning> search_tuning(const UncertainProblem& problem, const model::Plan& plan,
                                    const std::optional<Tuning>& current, std::uint64_t seed,
                                    const model::StopRule& stop) {
  std::vector<Entrant> entrants;
  for (const std::optional<Tuning>& tuning : rivals_of(current, problem.problem()))
    entrants.push_back({tuning});
  const Loss loss(problem, plan);
  Random random(seed);
  std::int64_t steps = 0;
  std::optional<Tuning> winner = current;
  for (int draw = 1; draw <= most_draws && entrants.size() > 1; ++draw) {
    const std::vector<double> factors = problem.draw_factors(random);
    double to_beat = 0;
    for (Entrant& entrant : entrants) {
      Simulator& simulator = entrant.simulator_for(problem, plan);
      steps -= simulator.steps();
      const double its_loss = loss.of(simulator.job_ends(factors));
      const bool is_current = &entrant == &entrants.front();
      if (is_current) to_beat = its_loss * (1 - least_gain);
      entrant.add_gain(is_current ? 0 : to_beat - its_loss);
      for (steps += simulator.steps(); steps >= steps_between_stops; steps -= steps_between_stops) {
        if (stop && stop() >= 1) return winner;
      }
    }
    if (draw < least_draws) continue;
    const auto assured_gain = [](const Entrant& each) { return each.bound(-1.5); };
    const Entrant& leader = *std::ranges::max_element(entrants, {}, assured_gain);
    winner = leader.tuning;
    std::erase_if(entrants, [&, bar = assured_gain(leader)](const Entrant& each) {
      return each.tuning != current && each.tuning != winner && each.bound(1) <= bar;
    });
  }
  return winner;
}

}  // namespace blomers::online
