#include "planner/baselines/baselines.hpp"

#include <gmock/gmock.h>

#include <span>

#include "core/error.hpp"
#include "planner/baselines/algorithms.hpp"
#include "planner/verifier/verifier.hpp"
#include "tests/planner/searches/problems.hpp"

namespace blomers::planner {
namespace {

using enum model::Algorithm;

/// The node and the start of each task.
using Places = std::vector<std::pair<model::Index, double>>;

Places places(const model::Problem& problem, model::Algorithm algorithm) {
  const model::Plan plan = plan_baseline(problem, {.algorithm = algorithm});
  verifier::require_valid(problem, plan);
  Places result;
  for (const model::Placement& placement : plan.placements)
    result.emplace_back(placement.node, placement.start);
  return result;
}

TEST(Baselines, EachMapsIndependentTasksByItsOwnRule) {
  const model::Problem problem = test::matrix({{6, 7}, {1, 3}, {4, 9}, {2, 3}});
  EXPECT_EQ(places(problem, round_robin), (Places{{0, 0}, {1, 0}, {0, 6}, {1, 3}}));
  EXPECT_EQ(places(problem, least_used), (Places{{0, 0}, {1, 0}, {1, 3}, {0, 6}}));
  EXPECT_EQ(places(problem, min_min), (Places{{1, 0}, {0, 0}, {0, 3}, {0, 1}}));
  EXPECT_EQ(places(problem, max_min), (Places{{0, 0}, {0, 8}, {1, 0}, {0, 6}}));
  EXPECT_EQ(places(problem, sufferage), (Places{{1, 0}, {0, 4}, {0, 0}, {0, 5}}));
}

TEST(Baselines, XSufferageSeesWhatATwinNodeHidesFromSufferage) {
  model::Problem problem = test::matrix({{4, 4, 20}, {4, 4, 20}, {3, 5, 5}});
  problem.site_count = 2;
  problem.nodes[2].site = 1;
  EXPECT_EQ(places(problem, sufferage), (Places{{1, 0}, {0, 3}, {0, 0}}));
  EXPECT_EQ(places(problem, xsufferage), (Places{{0, 0}, {1, 0}, {2, 0}}));
}

TEST(Baselines, EasyLetsATaskOvertakeOnlyIfTheHeadIsNotDelayed) {
  model::Problem problem = test::nodes_with_cores({4});
  for (const auto& [time, cores] : {std::pair{10.0, 2.0}, {5, 3}, {5, 4}, {11, 2}, {30, 1}, {4, 1}}) {
    test::add_task(problem, {time}, {}, cores);
  }
  EXPECT_EQ(places(problem, fcfs), (Places{{0, 0}, {0, 10}, {0, 15}, {0, 20}, {0, 20}, {0, 20}}));
  // The long narrow task delays the third, which has no reservation yet.
  EXPECT_EQ(places(problem, easy), (Places{{0, 0}, {0, 10}, {0, 30}, {0, 15}, {0, 0}, {0, 0}}));
}

TEST(Baselines, HeftRanksByThePathToTheEndAndFillsGaps) {
  model::Problem problem = test::nodes_with_cores({1, 1});
  test::add_task(problem, {3, 2});
  const model::Index head = test::add_task(problem, {2, 4});
  test::add_task(problem, {9, 5}, {head});
  EXPECT_EQ(places(problem, heft), (Places{{1, 0}, {0, 0}, {1, 2}}));
}

TEST(Baselines, AnnealingLeavesHeftsLocalOptimum) {
  const model::Problem problem = test::matrix({{3, 3}, {3, 3}, {2, 2}, {2, 2}, {2, 2}, {0.1, 0.1}});
  EXPECT_EQ(plan_baseline(problem, {.algorithm = heft}).makespan, 7);
  EXPECT_NEAR(plan_baseline(problem, {.algorithm = annealing}).makespan, 6.1, 1e-9);
}

/// Several cores, a licence, transfers, a node that closes for good, and tasks of every kind.
model::Problem mixed_problem(Random& random) {
  model::Problem problem = test::random_machines(random, 25, 4, true);
  problem.pool_capacity = {{0, {2}}};
  problem.site_count = 2;
  for (model::Problem::Node& node : problem.nodes) {
    node = {.capacity = {{0, {1.0 * random.between(1, 6)}}}, .site = random.below(2), .bandwidth = 10};
  }
  problem.nodes[0].capacity.push_back({30, {0}});
  for (model::Problem::Gate& gate : problem.gates) gate.bytes = {1.0 * random.below(30)};
  for (model::Problem::Shape& shape : problem.shapes) {
    shape.demand = {1.0 * random.between(1, 3)};
    if (random.chance(0.2)) shape.pool_demand = {1};
    if (random.chance(0.15)) shape.node_count = 2;
    if (random.chance(0.15)) shape.max_cores = 4;
  }
  return problem;
}

TEST(Baselines, KeepEveryConstraintEvenWhenCutShort) {
  Random random(4);
  for (int round = 0; round < 100; ++round) {
    const model::Problem problem = mixed_problem(random);
    for (const NamedAlgorithm& entry : std::span(algorithms).subspan(1)) {
      const auto stop = [&] { return round % 5 == 0 ? 1.0 : 0.0; };
      const model::Plan plan =
          plan_baseline(problem, {.algorithm = entry.algorithm, .generations = 30, .stop = stop});
      const auto faults = verifier::verify(problem, plan);
      ASSERT_TRUE(faults.empty()) << entry.name << " in round " << round << ": " << faults[0].text;
    }
  }
}

TEST(Algorithms, AreFoundByNameInAnyCase) {
  for (const NamedAlgorithm& entry : algorithms)
    EXPECT_EQ(algorithm_named(name_of(entry.algorithm)), entry.algorithm);
  EXPECT_EQ(algorithm_named("HEFT"), heft);
  EXPECT_THAT([] { algorithm_named("minmin"); },
              testing::ThrowsMessage<InputError>(testing::ContainsRegex("did you mean .?min-min")));
}

}  // namespace
}  // namespace blomers::planner
