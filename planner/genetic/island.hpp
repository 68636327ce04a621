// The memetic algorithm, as one thread runs it.
#pragma once

#include "planner/genetic/parts.hpp"
#include "planner/genetic/population.hpp"
#include "planner/genetic/shared_state.hpp"
#include "planner/model/request.hpp"

namespace blomers::planner {

/// A generation is one individual, bred and evaluated.
template <Breeder B>
class Island {
 public:
  using Genome = typename B::Genome;

  Island(std::size_t number, B& breeder, const Breeding& breeding, const model::Request& request,
         const Parts& parts, SharedState<B>& shared, Random random)
      : number_(number),
        breeder_(breeder),
        breeding_(breeding),
        generation_limit_(request.generations),
        parts_(parts),
        shared_(shared),
        random_(random),
        effort_([&shared, &request](std::int64_t spent) { return shared.ended(spent) || request.stopped(); }),
        capacity_(parts.population ? breeding.population : 1),
        population_(capacity_, parts.diversity ? breeding.niche_radius : 0),
        founders_due_(capacity_) {}

  void evolve() {
    // The first island breeds once whatever the stop rule says, so that there is always a plan.
    if (!effort_.poll() && number_ > 0) return;
    do {
      Genome child = founders_due_ > 0 ? found() : select_recombine_mutate();
      if (parts_.local_search) breeder_.improve(child, random_, effort_);
      auto cost = breeder_.evaluate(child);
      deliver({std::move(child), std::move(cost)});
      if (parts_.migration) migrate();
      if (parts_.diversity && rejections_ >= breeding_.rejections_before_renewal) renew();
    } while (goes_on());
  }

 private:
  Genome found() {
    --founders_due_;
    return breeder_.found(number_ + shared_.size() * founders_++, random_, effort_);
  }

  Genome select_recombine_mutate() {
    const auto [mother, father] = population_.select(random_);
    const bool crossed = parts_.recombination && &mother != &father;
    Genome child = crossed ? breeder_.recombine(mother, father, random_, effort_) : mother;
    if (parts_.mutation && (!crossed || random_.chance(breeding_.mutation_chance))) {
      breeder_.mutate(child, random_, effort_);
    }
    return child;
  }

  void deliver(Individual<B> child) {
    child.generation = ++generation_;
    if (is_record(child)) shared_.deliver(child, breeder_.unbeatable(child.cost), effort_.spent(), number_);
    rejections_ = admit(std::move(child)) ? 0 : rejections_ + 1;
  }

  bool is_record(const Individual<B>& newcomer) const {
    return population_.size() == 0 || newcomer.cost < population_.best().cost;
  }

  bool admit(Individual<B> newcomer) {
    if (is_record(newcomer)) last_gain_ = generation_;
    return population_.admit(std::move(newcomer),
                             [&](const Genome& a, const Genome& b) { return breeder_.distance(a, b); });
  }

  /// A migrant is under way for a quarter of the search so far, which is the slack between threads.
  void migrate() {
    if (shared_.size() == 1 || effort_.exhausted()) return;
    const std::int64_t now = effort_.spent();
    shared_.strait_from(number_).advance(now);
    if (generation_ % breeding_.generations_between_migrations != 0) return;
    if (last_gain_ > last_sent_) shared_.strait_from(number_).send(population_.best(), now);
    last_sent_ = generation_;
    if (auto migrant = shared_.strait_to(number_).receive(now - now / 4)) admit(std::move(*migrant));
  }

  void renew() {
    population_.keep_only_best();
    founders_due_ = capacity_ - 1;
    rejections_ = 0;
  }

  bool goes_on() {
    const bool rests = generation_ - last_gain_ >= std::max<std::int64_t>(breeding_.patience, last_gain_);
    return generation_ != generation_limit_ && !rests && effort_.spend(1) && effort_.poll();
  }

  std::size_t number_;
  B& breeder_;
  Breeding breeding_;
  std::int64_t generation_limit_;
  Parts parts_;
  SharedState<B>& shared_;
  Random random_;
  WorkBudget effort_;
  std::size_t capacity_;
  Population<Individual<B>> population_;
  std::size_t founders_due_;
  std::size_t founders_ = 0;
  int rejections_ = 0;
  std::int64_t generation_ = 0;
  std::int64_t last_gain_ = 0;
  std::int64_t last_sent_ = 0;
};

}  // namespace blomers::planner
