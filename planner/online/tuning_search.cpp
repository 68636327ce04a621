#include "planner/online/tuning_search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include "planner/online/simulator.hpp"

namespace blomers::online {

namespace {

constexpr std::int64_t steps_between_stops = 10'000;
/// A smaller part of the loss is not worth a change.
constexpr double least_gain = 0.015;

/// A search plans from a moment that lies ahead. If tasks end before then, others start unknown to it, and
/// its plan is out of date when it comes into force.
bool is_settled(const model::Problem& problem) {
  constexpr Time overdue = 2e-3;
  return std::ranges::none_of(problem.running,
                              [](const auto& run) { return run.end > 0 && run.end < overdue; });
}

/// One change to a tuning. With no tuning as its result, it keeps to the plan.
using Move = std::function<std::optional<Tuning>(Tuning)>;

/// Keeping to the plan comes first, and the rest in any order.
std::vector<Move> moves_for(const model::Problem& problem, Random& random) {
  std::vector<Move> moves;
  const auto vary = [&](auto member, auto... values) {
    for (const auto value : {values...}) {
      moves.emplace_back([member, value](Tuning tuning) {
        tuning.*member = value;
        return tuning;
      });
    }
  };
  vary(&Tuning::keeps_order, false, true);
  const auto differ = [](const auto& a, const auto& b) { return a.demand != b.demand; };
  if (std::ranges::adjacent_find(problem.shapes, differ) != problem.shapes.end())
    vary(&Tuning::width_weight, 0.0, 0.3, 1.0);
  const auto [slowest, fastest] =
      std::ranges::minmax_element(problem.nodes, {}, &model::Problem::Node::speed);
  if (!problem.nodes.empty() && fastest->speed > 1.2 * slowest->speed) {
    vary(&Tuning::caution, 0.0, 0.5, 1.0, 1.4);
    vary(&Tuning::fill, 0.3, 0.6, 0.9, 1.1);
    vary(&Tuning::thrift, 0.0, 0.6, 0.9);
  }
  random.shuffle(moves);
  if (is_settled(problem)) moves.insert(moves.begin(), [](Tuning /*tuning*/) { return std::nullopt; });
  return moves;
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

/// A tuning, and its loss on each draw so far.
struct Entrant {
  std::optional<Tuning> tuning;
  std::unique_ptr<Priorities> priorities;
  std::unique_ptr<Simulator> simulator;
  std::vector<double> losses;
};

/// Compares two tunings on the same draws, until a sequential test tells them apart.
class Judge {
 public:
  Judge(const UncertainProblem& problem, const model::Plan& plan, Random random, const model::StopRule& stop)
      : problem_(problem), plan_(plan), loss_(problem, plan), seed_(random.next()), stop_(stop) {}

  Entrant enter(const std::optional<Tuning>& tuning) const {
    Entrant entrant{tuning};
    if (tuning) entrant.priorities = std::make_unique<Priorities>(problem_, plan_, *tuning);
    entrant.simulator = tuning ? std::make_unique<Simulator>(*entrant.priorities)
                               : std::make_unique<Simulator>(problem_, plan_);
    return entrant;
  }

  bool beats(Entrant& rival, Entrant& holder) {
    constexpr std::size_t least_to_lose = 4;
    constexpr std::size_t least_to_win = 8;
    constexpr std::size_t most_draws = 48;
    double sum = 0;
    double squares = 0;
    for (std::size_t draw = 0; draw < most_draws && !stopped_; ++draw) {
      const double gain = loss_on(draw, holder) * (1 - least_gain) - loss_on(draw, rival);
      const auto count = static_cast<double>(draw + 1);
      const double mean = (sum += gain) / count;
      squares += gain * gain;
      if (draw + 1 < least_to_lose) continue;
      const double error = std::sqrt(std::max(squares / count - mean * mean, 0.0) / (count - 1));
      if (mean + error <= 0) return false;
      if (mean - 1.5 * error > 0 && draw + 1 >= least_to_win) return true;
    }
    return false;
  }

  bool stopped() const { return stopped_; }

 private:
  double loss_on(std::size_t draw, Entrant& entrant) {
    if (draw < entrant.losses.size()) return entrant.losses[draw];
    Random random = Random(seed_ + draw).fork();
    steps_ -= entrant.simulator->steps();
    entrant.losses.push_back(loss_.of(entrant.simulator->job_ends(problem_.draw_factors(random))));
    for (steps_ += entrant.simulator->steps(); steps_ >= steps_between_stops && !stopped_;
         steps_ -= steps_between_stops)
      stopped_ = stop_ && stop_() >= 1;
    return entrant.losses.back();
  }

  const UncertainProblem& problem_;
  const model::Plan& plan_;
  Loss loss_;
  std::uint64_t seed_;
  const model::StopRule& stop_;
  std::int64_t steps_ = 0;
  bool stopped_ = false;
};

}  // namespace

std::optional<Tuning> search_tuning(const UncertainProblem& problem, const model::Plan& plan,
                                    const std::optional<Tuning>& current, std::uint64_t seed,
                                    const model::StopRule& stop) {
  Random random(seed);
  Judge judge(problem, plan, random.fork(), stop);
  Tuning base = current.value_or(Tuning{});
  Entrant holder = judge.enter(is_settled(problem.problem()) ? current : base);
  std::vector<std::optional<Tuning>> tried{holder.tuning};
  for (const Move& move : moves_for(problem.problem(), random)) {
    const std::optional<Tuning> tuning = move(base);
    if (judge.stopped()) break;
    if (std::ranges::count(tried, tuning) > 0) continue;
    tried.push_back(tuning);
    Entrant rival = judge.enter(tuning);
    if (!judge.beats(rival, holder)) continue;
    holder = std::move(rival);
    base = tuning.value_or(base);
  }
  return holder.tuning;
}

}  // namespace blomers::online
