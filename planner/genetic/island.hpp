// The steady-state memetic algorithm (a genetic algorithm with local search) on one island.
#pragma once

#include "planner/genetic/epoch.hpp"
#include "planner/genetic/parts.hpp"
#include "planner/genetic/population.hpp"
#include "planner/genetic/shared_state.hpp"
#include "planner/model/request.hpp"
#include "planner/model/search_state.hpp"

namespace blomers::planner {

/// Each generation creates and evaluates one child. The niches narrow in the course of each epoch, so that
/// the population explores at first and converges just at the end.
template <GeneticOperators Operators>
class Island {
 public:
  using Genome = typename Operators::Genome;

  Island(std::size_t number, Operators& operators, const GeneticParameters& parameters,
         const model::Request& request, const Parts& parts, SharedState<Operators>& shared, Random random)
      : number_(number),
        operators_(operators),
        parameters_(parameters),
        request_(request),
        parts_(parts),
        shared_(shared),
        random_(random),
        budget_([&shared, &request](std::int64_t spent) { return shared.ended(spent) || request.stopped(); }),
        epoch_(parameters, 0),
        population_(capacity()) {}

  void evolve() {
    // The first island runs one generation whatever the stop rule says, so that there is always a plan.
    if (!budget_.poll() && number_ > 0) return;
    if constexpr (ResumableOperators<Operators>) {
      if (request_.state != nullptr) return evolve_from(request_.state->islands[number_]);
    }
    run_generations();
  }

 private:
  void run_generations() {
    do {
      if (parts_.diversity && epoch_.is_over(age_, spent_)) restart();
      add_child(is_founding() ? operators_.create(next_founder(), random_, budget_) : breed());
      ++age_;
      follow_epoch();
      if (parts_.migration) migrate();
    } while (should_continue());
  }

  Genome breed() {
    const auto [mother, father] = population_.select(random_);
    const bool crossed = parts_.recombination && &mother != &father;
    Genome child = crossed ? operators_.recombine(mother, father, random_, budget_) : mother;
    if (parts_.mutation && (!crossed || random_.chance(parameters_.mutation_chance)))
      operators_.mutate(child, random_, budget_);
    return child;
  }

  void add_child(Genome child) {
    if (parts_.local_search) operators_.improve(child, random_, budget_);
    ++generation_;
    deliver(std::move(child));
  }

  void deliver(Genome genome) {
    auto cost = operators_.evaluate(genome);
    Individual<Operators> newcomer{std::move(genome), std::move(cost), generation_};
    if (is_new_best(newcomer))
      shared_.deliver(newcomer, operators_.is_optimal(newcomer.cost), budget_.spent(), number_);
    admit(std::move(newcomer));
  }

  bool is_new_best(const Individual<Operators>& newcomer) const {
    return population_.size() == 0 || newcomer.cost < population_.best().cost;
  }

  void admit(Individual<Operators> newcomer) {
    if (is_new_best(newcomer)) last_gain_ = generation_;
    population_.admit(std::move(newcomer), niche_radius(), distance());
  }

  auto distance() {
    return [this](const Genome& a, const Genome& b) { return operators_.distance(a, b); };
  }

  double niche_radius() const {
    if (!parts_.diversity) return 0;
    return std::max(parameters_.niche_radius, parameters_.widest_niche * spread_ * (1 - progress_));
  }

  std::size_t capacity() const { return parts_.population ? epoch_.population() : 1; }
  bool is_founding() const {
    return population_.size() == 0 || (parts_.population && epoch_.founders_left(age_) > 0);
  }
  std::size_t next_founder() { return number_ + shared_.size() * founders_++; }

  /// The generation at which the search stops unless it gains.
  std::int64_t end_of_patience() const {
    return last_gain_ + std::max<std::int64_t>(parameters_.patience, last_gain_);
  }

  /// How near the search is to the first of its limits. One that will be resumed has no known end, and one
  /// that counts generations must not depend on timing.
  double fraction_spent() const {
    if (request_.state != nullptr) return 0;
    const auto fraction_of = [&](std::int64_t last) {
      return static_cast<double>(generation_) / static_cast<double>(last);
    };
    if (request_.generations > 0) return fraction_of(std::min(request_.generations, end_of_patience()));
    return std::max(fraction_of(end_of_patience()), request_.stop ? request_.stop() : 0);
  }

  void follow_epoch() {
    spent_ = fraction_spent();
    progress_ = std::max(progress_, epoch_.progress(age_, spent_));
    if (spread_ == 0 && parameters_.widest_niche > 0 && !is_founding())
      spread_ = population_.spread(distance());
  }

  void restart() {
    epoch_.advance(age_, spent_);
    population_.restart(capacity());
    progress_ = spread_ = 0;
  }

  /// Ring migration. A migrant is delayed by a quarter of the work so far, so that threads seldom wait.
  void migrate() {
    if (shared_.size() == 1 || budget_.exhausted()) return;
    const std::int64_t now = budget_.spent();
    shared_.outbox(number_).advance(now);
    if (generation_ % parameters_.generations_between_migrations != 0) return;
    if (last_gain_ > last_sent_) shared_.outbox(number_).send(population_.best(), now);
    last_sent_ = generation_;
    if (auto migrant = shared_.inbox(number_).receive(now - now / 4)) admit(std::move(*migrant));
  }

  bool should_continue() {
    return generation_ != request_.generations && generation_ < end_of_patience() && budget_.spend(1) &&
           budget_.poll();
  }

  /// If time is up before the population is whole again, `state` stays as it was.
  void evolve_from(model::SearchState::Island& state) {
    if (state.population.empty()) {
      run_generations();
    } else if (resume(state)) {
      // On a large problem one local search outlasts the time given, so it goes on from where it stopped.
      add_child(population_.best().genome);
      if (should_continue()) run_generations();
    } else {
      return;
    }
    state = {.age = age_, .spread = spread_};
    for (const auto& member : population_.members())
      state.population.push_back(operators_.plan_of(member.genome));
  }

  bool resume(const model::SearchState::Island& state) {
    age_ = state.age;
    founders_ = 1;
    epoch_ = Epoch(parameters_, age_ - 1);  // that of its last child
    population_ = Population<Individual<Operators>>(capacity());
    operators_.set_age(age_);
    deliver(operators_.create(0, random_, budget_));
    for (const model::Plan& plan : state.population) {
      Genome genome = operators_.genome_of(plan, budget_);
      if (budget_.exhausted()) return false;
      deliver(std::move(genome));
    }
    spread_ = state.spread;
    follow_epoch();
    return true;
  }

  std::size_t number_;
  Operators& operators_;
  GeneticParameters parameters_;
  const model::Request& request_;
  Parts parts_;
  SharedState<Operators>& shared_;
  Random random_;
  WorkBudget budget_;
  Epoch epoch_;
  Population<Individual<Operators>> population_;
  double spent_ = 0;     ///< of the search's limit
  double progress_ = 0;  ///< of the epoch
  double spread_ = 0;    ///< of the epoch's founders; 0 until all are made
  std::size_t founders_ = 0;
  std::int64_t age_ = 0;         ///< counts the generations of earlier searches too
  std::int64_t generation_ = 0;  ///< of this search, as are the next two
  std::int64_t last_gain_ = 0;
  std::int64_t last_sent_ = 0;
};

}  // namespace blomers::planner
