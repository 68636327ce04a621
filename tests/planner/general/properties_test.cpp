// What holds for every problem, whatever the algorithm and the policy.
#include <gtest/gtest.h>

#include <atomic>

#include "planner/baselines/algorithms.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"
#include "tests/planner/general/random_problem.hpp"

namespace blomers::planner {
namespace {

using model::Plan;
using model::Policy;
using model::Problem;
using test::random_problem;

std::string first_fault(const Problem& problem, const Plan& plan) {
  const auto faults = verifier::verify(problem, plan);
  return faults.empty() ? "" : faults[0].text;
}

Problem with_makespan_alone(Problem problem) {
  for (auto& job : problem.jobs) job = {.release = job.release};
  for (auto& set : problem.node_sets) set.preference.clear();
  for (auto& node : problem.nodes) node.capacity.resize(std::min<std::size_t>(node.capacity.size(), 3));
  return problem;
}

TEST(Planner, GivesOnlyValidPlansUnderEveryPolicy) {
  for (int seed = 0; seed < 300; ++seed) {
    Problem problem = random_problem(seed, {.tasks = seed % 40, .nodes = 1 + seed % 7});
    problem.policy = static_cast<Policy>(seed / 3 % 6);
    const auto check = [&](const Plan& plan) {
      EXPECT_EQ(first_fault(problem, plan), "") << "seed " << seed;
    };
    check(plan(problem, {.generations = 6, .progress = check}));
  }
}

TEST(Planner, GivesValidPlansWithEveryAlgorithm) {
  for (int seed = 0; seed < 40; ++seed) {
    Problem problem = random_problem(1000 + seed, {.tasks = 1 + seed % 25, .nodes = 1 + seed % 6});
    problem.policy = static_cast<Policy>(seed % 6);
    for (const auto& [algorithm, name, summary] : algorithms) {
      EXPECT_EQ(first_fault(problem, plan(problem, {.algorithm = algorithm, .generations = 3})), "")
          << name << ", seed " << seed;
    }
  }
}

TEST(Planner, GivesAValidPlanWheneverItIsStopped) {
  for (const int nodes : {5, 300}) {
    const Problem problem = random_problem(nodes, {.tasks = 25'000 / nodes + 600, .nodes = nodes});
    for (const int polls : {0, 3, 100}) {
      std::atomic<int> asked = 0;
      const Plan result = plan(problem, {.threads = 2, .stop = [&] { return ++asked > polls ? 1.0 : 0.0; }});
      EXPECT_EQ(first_fault(problem, result), "") << nodes << " nodes, " << polls << " polls";
    }
  }
}

TEST(Planner, RepairsAnEarlierPlanThatNoLongerHolds) {
  for (int seed = 0; seed < 100; ++seed) {
    Problem problem = random_problem(seed, {});
    const Plan earlier = plan(problem, {.stop = [] { return 1.0; }});
    problem.nodes[seed % 4].capacity = {{0, {1, 2}}};
    problem.nodes[(seed + 1) % 4].speed /= 2;
    problem.jobs[0].release += 7;
    problem.tasks.push_back({.estimate = 5});
    EXPECT_EQ(first_fault(problem, plan(problem, {.generations = 1, .earlier = &earlier})), "")
        << "seed " << seed;
  }
}

TEST(Planner, IsNeverAboveHeft) {
  for (int seed = 0; seed < 100; ++seed) {
    const Problem problem = with_makespan_alone(random_problem(seed, {.tasks = 40}));
    EXPECT_LE(plan(problem, {.generations = 1}, {.local_search = false}).makespan,
              plan(problem, {.algorithm = model::Algorithm::heft}).makespan + 1e-6)
        << "seed " << seed;
  }
}

TEST(Planner, RepeatsItselfForTheSameSeedThreadsAndGenerations) {
  for (const int threads : {1, 3}) {
    const Problem problem = random_problem(threads, {.tasks = 30});
    const model::Request request{.seed = 5, .threads = threads, .generations = 20};
    EXPECT_EQ(plan(problem, request).placements, plan(problem, request).placements);
  }
}

}  // namespace
}  // namespace blomers::planner
