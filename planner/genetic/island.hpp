// The steady-state memetic algorithm (a genetic algorithm with local search) on one island.
#pragma once

#include "planner/genetic/parts.hpp"
#include "planner/genetic/population.hpp"
#include "planner/genetic/shared_state.hpp"
#include "planner/model/request.hpp"

namespace blomers::planner {

/// Each generation creates and evaluates one child.
template <GeneticOperators Operators>
class Island {
 public:
  using Genome = typename Operators::Genome;

  Island(std::size_t number, Operators& operators, const GeneticParameters& parameters,
         const model::Request& request, const Parts& parts, SharedState<Operators>& shared, Random random)
      : number_(number),
        operators_(operators),
        parameters_(parameters),
        generation_limit_(request.generations),
        parts_(parts),
        shared_(shared),
        random_(random),
        budget_([&shared, &request](std::int64_t spent) { return shared.ended(spent) || request.stopped(); }),
        capacity_(parts.population ? parameters.population : 1),
        population_(capacity_, parts.diversity ? parameters.niche_radius : 0),
        initial_left_(capacity_) {}

  void evolve() {
    // The first island runs one generation whatever the stop rule says, so that there is always a plan.
    if (!budget_.poll() && number_ > 0) return;
    do {
      run_generation();
      if (parts_.migration) migrate();
      if (parts_.diversity && rejections_ >= parameters_.rejections_before_restart) restart();
    } while (should_continue());
  }

 private:
  void run_generation() {
    Genome child{};
    if (initial_left_ > 0) {
      --initial_left_;
      child = operators_.create(number_ + shared_.size() * created_++, random_, budget_);
    } else {
      const auto [mother, father] = population_.select(random_);
      const bool crossed = parts_.recombination && &mother != &father;
      child = crossed ? operators_.recombine(mother, father, random_, budget_) : mother;
      if (parts_.mutation && (!crossed || random_.chance(parameters_.mutation_chance)))
        operators_.mutate(child, random_, budget_);
    }
    if (parts_.local_search) operators_.improve(child, random_, budget_);
    auto cost = operators_.evaluate(child);
    deliver({std::move(child), std::move(cost)});
  }

  void deliver(Individual<Operators> child) {
    child.generation = ++generation_;
    if (is_new_best(child))
      shared_.deliver(child, operators_.is_optimal(child.cost), budget_.spent(), number_);
    rejections_ = admit(std::move(child)) ? 0 : rejections_ + 1;
  }

  bool is_new_best(const Individual<Operators>& newcomer) const {
    return population_.size() == 0 || newcomer.cost < population_.best().cost;
  }

  bool admit(Individual<Operators> newcomer) {
    if (is_new_best(newcomer)) last_gain_ = generation_;
    return population_.admit(std::move(newcomer),
                             [&](const Genome& a, const Genome& b) { return operators_.distance(a, b); });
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

  void restart() {
    if (parts_.population)
      capacity_ = std::max(capacity_, std::min(2 * capacity_, parameters_.largest_population));
    population_.restart(capacity_);
    initial_left_ = capacity_ - 1;
    rejections_ = 0;
  }

  bool should_continue() {
    const bool stagnant =
        generation_ - last_gain_ >= std::max<std::int64_t>(parameters_.patience, last_gain_);
    return generation_ != generation_limit_ && !stagnant && budget_.spend(1) && budget_.poll();
  }

  std::size_t number_;
  Operators& operators_;
  GeneticParameters parameters_;
  std::int64_t generation_limit_;
  Parts parts_;
  SharedState<Operators>& shared_;
  Random random_;
  WorkBudget budget_;
  std::size_t capacity_;
  Population<Individual<Operators>> population_;
  std::size_t initial_left_;
  std::size_t created_ = 0;
  int rejections_ = 0;
  std::int64_t generation_ = 0;
  std::int64_t last_gain_ = 0;
  std::int64_t last_sent_ = 0;
};

}  // namespace blomers::planner
