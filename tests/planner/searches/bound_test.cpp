#include "planner/bound/bound.hpp"

#include <gtest/gtest.h>

#include "planner/baselines/baselines.hpp"
#include "tests/planner/searches/problems.hpp"

namespace blomers::planner {
namespace {

double bound_of(const model::Problem& problem) {
  return lower_bound(problem, plan_baseline(problem, {.algorithm = model::Algorithm::heft}));
}

TEST(Bound, FollowsTheCriticalPathFromTheRelease) {
  model::Problem problem = test::nodes_with_cores({8, 8});
  test::add_task(problem, {4, 6}, {test::add_task(problem, {3, 2}, {}, 1, 10)});
  EXPECT_EQ(bound_of(problem), 16);
}

TEST(Bound, AddsHeadAndTailToTheWorkOfOneMachine) {
  model::Problem problem = test::nodes_with_cores({8, 1});
  for (int job = 0; job < 3; ++job) {
    const model::Index head = test::add_task(problem, {2, -1});
    test::add_task(problem, {5, -1}, {test::add_task(problem, {-1, 4}, {head})});
  }
  EXPECT_EQ(bound_of(problem), 2 + 3 * 4 + 5);
}

TEST(Bound, MeetsTheLinearRelaxationOnUnrelatedMachines) {
  // The first machine takes both tasks that suit it and a share x of the third: 4 + 4x = 12(1 - x).
  EXPECT_NEAR(bound_of(test::matrix({{2, 20}, {2, 30}, {4, 12}})), 6, 0.01);
}

TEST(Bound, CountsOnlyTheHoursInWhichANodeIsOpen) {
  model::Problem problem = test::matrix({{5}, {5}, {5}});
  problem.nodes[0].capacity = {{0, {1}}, {10, {0}}, {100, {1}}};
  EXPECT_NEAR(bound_of(problem), 105, 1e-6);
}

TEST(Bound, SeesALicenceThatAllTasksShare) {
  model::Problem problem = test::matrix({{5, 5}, {7, 7}});
  problem.pool_capacity = {{0, {1}}};
  for (model::Problem::Shape& shape : problem.shapes) shape.pool_demand = {1};
  EXPECT_EQ(bound_of(problem), 12);
}

TEST(Bound, StartsAfterRunningWorkAndLeavesOutWhatIsUnplaced) {
  model::Problem problem = test::nodes_with_cores({2});
  test::add_task(problem, {3}, {test::add_task(problem, {50})});
  test::add_task(problem, {1000}, {}, 4);
  problem.running.push_back({.task = 0, .nodes = {0}, .start = -30, .end = 20});
  EXPECT_EQ(bound_of(problem), 23);
}

}  // namespace
}  // namespace blomers::planner
