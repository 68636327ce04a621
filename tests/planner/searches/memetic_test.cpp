#include <gtest/gtest.h>

#include <bit>
#include <thread>

#include "core/error.hpp"
#include "planner/genetic/evolve.hpp"
#include "planner/genetic/stop_rule.hpp"

namespace blomers::planner {
namespace {

/// Seeks a word whose low 48 bits are clear. The high bits tell equally good words apart.
struct BitOperators {
  using Genome = std::uint64_t;

  static Genome create(std::size_t /*number*/, Random& random, WorkBudget& /*budget*/) {
    return random.next();
  }
  static Genome recombine(Genome a, Genome b, Random& random, WorkBudget& /*budget*/) {
    return a ^ ((a ^ b) & random.next());
  }
  static void mutate(Genome& word, Random& random, WorkBudget& /*budget*/) {
    word ^= Genome{1} << random.below(64);
  }
  static void improve(Genome& /*word*/, Random& random, WorkBudget& budget) {
    budget.spend(random.between(1, 1000));
    if (random.chance(0.05)) std::this_thread::yield();
  }
  static double evaluate(Genome word) { return std::popcount(word << 16); }
  bool is_optimal(double cost) const { return cost <= bound; }
  static double distance(Genome a, Genome b) { return std::popcount(a ^ b) / 64.0; }

  double bound = 0;
};

Individual<BitOperators> evolve_bits(const model::Request& request, double bound,
                                     OnImprovement<BitOperators> on_improvement = {}) {
  return evolve([=] { return BitOperators{bound}; }, {.mutation_chance = 0.8}, request, {},
                std::move(on_improvement));
}

TEST(Memetic, SameSeedThreadsAndGenerationsGiveTheSameIndividual) {
  for (const int generations : {100, 1'000'000}) {  // The second ends at the bound.
    const model::Request request{.seed = 7, .threads = 3, .generations = generations};
    const auto first = evolve_bits(request, 2);
    for (int run = 0; run < 5; ++run) EXPECT_EQ(evolve_bits(request, 2).genome, first.genome);
  }
}

TEST(Memetic, ReportsEachImprovementAndEndsAtTheBound) {
  std::vector<double> costs;
  const auto best =
      evolve_bits({.threads = 2}, 0, [&](const auto& individual) { costs.push_back(individual.cost); });
  EXPECT_EQ(best.cost, 0);
  ASSERT_GT(costs.size(), 1U);
  EXPECT_EQ(costs.back(), 0);
  EXPECT_EQ(std::adjacent_find(costs.begin(), costs.end(), std::less_equal<>()), costs.end());
}

TEST(Memetic, GivesAnIndividualEvenIfStoppedBeforeItStarts) {
  const std::atomic<bool> interrupted = true;
  const auto best = evolve_bits({.threads = 4, .stop = stop_when_set(interrupted)}, 0);
  EXPECT_EQ(best.cost, BitOperators::evaluate(best.genome));
}

TEST(Memetic, AFailureOnOneIslandStopsAllAndReachesTheCaller) {
  const auto fail = [](const auto& individual) {
    if (individual.cost < 10) throw Error("no room");
  };
  EXPECT_THROW(evolve_bits({.threads = 3}, 0, fail), Error);
}

TEST(Memetic, StopsOnStagnation) {
  EXPECT_EQ(evolve_bits({.threads = 2}, -1).cost, 0);
}

TEST(StopRule, TheRuleNearestItsLimitCounts) {
  ManualClock clock;
  std::atomic<bool> interrupted = false;
  const auto rule = stop_on_any({stop_at(clock, clock.monotonic() + Seconds{4}), stop_when_set(interrupted)});
  clock.advance(Seconds{1});
  EXPECT_EQ(rule(), 0.25);
  interrupted = true;
  EXPECT_EQ(rule(), 1);
  EXPECT_EQ(stop_at(clock, clock.monotonic())(), 1);
}

TEST(Population, ANicheHoldsOnlyItsBest) {
  struct Member {
    int genome;
    double cost;
  };
  Population<Member> population(3);
  const auto distance = [](int a, int b) { return std::abs(a - b); };
  population.admit({0, 10}, 5, distance);
  population.admit({8, 12}, 5, distance);
  population.admit({1, 11}, 5, distance);
  EXPECT_EQ(population.size(), 2U);
  EXPECT_EQ(population.spread(distance), 8);
  population.admit({4, 9}, 5, distance);
  EXPECT_EQ(population.size(), 1U);
  EXPECT_EQ(population.best().genome, 4);
  population.admit({5, 11}, 1, distance);
  EXPECT_EQ(population.size(), 2U);
}

constexpr GeneticParameters growing{.population = 4, .largest_population = 16, .children_per_member = 10};

TEST(Epoch, WithNoKnownEndEachIsTwiceAsLargeAsTheLast) {
  EXPECT_EQ(Epoch(growing, 39).population(), 4U);
  EXPECT_FALSE(Epoch(growing, 39).is_over(39, 0));
  EXPECT_TRUE(Epoch(growing, 39).is_over(40, 0));
  const Epoch second(growing, 40);
  EXPECT_EQ(second.population(), 8U);
  EXPECT_EQ(second.founders_left(43), 5);
  EXPECT_EQ(second.progress(60, 0), 0.25);
  EXPECT_EQ(Epoch(growing, 10'000).population(), 16U);
}

TEST(Epoch, EndsWithTheLimitIfThatIsNear) {
  Epoch epoch(growing, 0);
  EXPECT_EQ(epoch.progress(4, 0.5), 0.5);
  EXPECT_FALSE(epoch.is_over(40, 0.9));
  epoch.advance(40, 0.25);
  EXPECT_FALSE(epoch.is_over(1000, 0.3));
  EXPECT_EQ(epoch.progress(1000, 0.625), 0.5);
  EXPECT_EQ(epoch.progress(1000, 1), 1);
}

}  // namespace
}  // namespace blomers::planner
