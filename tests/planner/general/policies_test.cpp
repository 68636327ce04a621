// Policies, priorities, fair share and stability change plans as users expect.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"

namespace blomers::planner {
namespace {

using model::Index;
using model::Policy;

class Policies : public testing::Test {
 protected:
  Policies() {
    problem.node_sets.emplace_back();
    problem.shapes.emplace_back();
  }

  void add_nodes(int count, double cores, double speed = 1) {
    for (int i = 0; i < count; ++i) {
      problem.node_sets[0].nodes.push_back(static_cast<Index>(problem.nodes.size()));
      problem.nodes.push_back({{{0, {cores}}}, speed});
    }
  }

  void add_job(int tasks, double estimate, const model::Problem::Job& job = {}) {
    problem.tasks.insert(problem.tasks.end(), tasks, {static_cast<Index>(problem.jobs.size()), 0, estimate});
    problem.jobs.push_back(job);
  }

  /// Plans, and gives the end of each job.
  std::vector<double> ends(Policy policy = Policy::earliest_end, const model::Plan* earlier = nullptr) {
    problem.policy = policy;
    result = plan(problem, {.generations = 20, .earlier = earlier});
    verifier::require_valid(problem, result);
    std::vector<double> ends(problem.jobs.size());
    for (std::size_t task = 0; task < problem.tasks.size(); ++task) {
      double& end = ends[problem.tasks[task].job];
      end = std::max(end, result.placements[task].end);
    }
    return ends;
  }

  std::size_t nodes_used(Policy policy) {
    ends(policy);
    std::set<Index> nodes;
    for (const auto& placement : result.placements) nodes.insert(placement.node);
    return nodes.size();
  }

  using Ends = std::vector<double>;
  model::Problem problem;
  model::Plan result;
};

TEST_F(Policies, TheDefaultEndsEarliestAndThenSpreadsTheLoad) {
  add_nodes(4, 8);
  add_job(8, 10);
  EXPECT_EQ(nodes_used(Policy::earliest_end), 4);
  EXPECT_EQ(result.makespan, 10);
}

TEST_F(Policies, EvenLoadUsesASlowNodeThatTheDefaultLeavesIdle) {
  add_nodes(1, 8, 3);
  add_nodes(1, 8, 1);
  add_job(4, 30);
  EXPECT_EQ(nodes_used(Policy::earliest_end), 1);
  EXPECT_EQ(nodes_used(Policy::even_load), 2);
}

TEST_F(Policies, PackingUsesTheFewestNodesThatKeepTheDeadlines) {
  add_nodes(6, 4);
  add_job(24, 10);
  EXPECT_EQ(nodes_used(Policy::packing), 1);
  problem.jobs[0].deadline = 29;
  EXPECT_EQ(nodes_used(Policy::packing), 3);
  EXPECT_EQ(result.makespan, 20);
}

TEST_F(Policies, ShortestWaitRunsShortJobsFirst) {
  add_nodes(1, 2);
  add_job(2, 50);
  add_job(2, 5);
  add_job(2, 20);
  EXPECT_EQ(ends(Policy::shortest_wait), (Ends{75, 5, 25}));
}

TEST_F(Policies, LeastSlowdownRunsShortJobsFirstUntilALongOneHasWaitedTooLong) {
  add_nodes(1, 1);
  add_job(1, 3000);
  add_job(1, 600);
  EXPECT_EQ(ends(Policy::least_slowdown), (Ends{3600, 600}));
  problem.jobs[0].age = 30 * 86'400;
  EXPECT_EQ(ends(Policy::least_slowdown), (Ends{3000, 3600}));
}

TEST_F(Policies, FewestLateGivesUpOneJobWhereTheDefaultSpreadsTheDelay) {
  add_nodes(1, 1);
  add_job(1, 10, {.deadline = 10});
  add_job(1, 2, {.deadline = 11});
  add_job(1, 3, {.deadline = 14});
  add_job(1, 4, {.deadline = 18});
  EXPECT_EQ(ends(), (Ends{10, 12, 15, 19}));
  EXPECT_EQ(ends(Policy::fewest_late), (Ends{10, 19, 13, 17}));
}

TEST_F(Policies, HigherPrioritiesEndFirstUnderEveryPolicy) {
  add_nodes(1, 2);
  add_job(2, 5);
  add_job(4, 10, {.priority = 3});
  add_job(2, 30, {.priority = 9});
  for (int policy = 0; policy < 5; ++policy) EXPECT_EQ(ends(static_cast<Policy>(policy)), (Ends{55, 50, 30}));
}

TEST_F(Policies, ADeadlineGoesBeforePriorityOnlyIfItCanBeMet) {
  add_nodes(1, 1);
  add_job(1, 10, {.deadline = 12});
  add_job(1, 10, {.priority = 5});
  EXPECT_EQ(ends(), (Ends{10, 20}));
  problem.jobs[0].deadline = 1;
  EXPECT_EQ(ends(), (Ends{20, 10}));
}

TEST_F(Policies, ASmallUserDoesNotWaitBehindALargeOne) {
  add_nodes(2, 2);
  problem.users = {{}, {}};
  add_job(40, 10, {.user = 0});
  add_job(4, 5, {.user = 1});
  EXPECT_LE(ends()[1], 15);
  EXPECT_LE(result.makespan, 110);
}

TEST_F(Policies, ALargerShareOrLessRecentUseEndsFirst) {
  add_nodes(1, 2);
  add_job(12, 10, {.user = 0});
  add_job(12, 10, {.user = 1});
  problem.users = {{.share = 1}, {.share = 3}};
  EXPECT_LE(ends()[1], 80);
  problem.users = {{}, {.usage = 1000}};
  EXPECT_EQ(ends(), (Ends{60, 120}));
}

TEST_F(Policies, APreferenceWinsSmallDifferencesOnly) {
  add_nodes(1, 4, 1.05);
  add_nodes(1, 4, 1);
  problem.node_sets[0].preference = {0, 1};
  add_job(1, 100);
  EXPECT_EQ(ends()[0], 100);
  problem.nodes[0].speed = 2;
  EXPECT_EQ(ends()[0], 50);
}

TEST_F(Policies, ANewJobLeavesTheEarlierTasksWhereTheyWere) {
  add_nodes(3, 2);
  for (int job = 0; job < 6; ++job) add_job(5, 10 + job);
  ends();
  const model::Plan earlier = result;
  add_job(1, 0.5);
  ends(Policy::earliest_end, &earlier);
  result.placements.pop_back();
  EXPECT_EQ(result.placements, earlier.placements);
}

TEST_F(Policies, AnEarlierPlanGivesWayToARealGainButNotToATinyOne) {
  add_nodes(1, 2);
  add_nodes(1, 2, 1.005);
  add_job(1, 100);
  const model::Plan earlier{.placements = {{0, model::none, 0, 100, 1}}};
  EXPECT_EQ(ends(Policy::earliest_end, &earlier)[0], 100);
  problem.nodes[1].speed = 1.25;
  EXPECT_EQ(ends(Policy::earliest_end, &earlier)[0], 80);
}

TEST_F(Policies, AnUrgentJobOvertakesPromisedWorkButNotRunningWork) {
  add_nodes(1, 1);
  add_job(1, 10);
  add_job(1, 10, {.promised_end = 17});
  add_job(1, 10, {.priority = 1});
  problem.running = {{0, {0}, -3, 7}};
  const model::Plan earlier{.placements = {{}, {0, model::none, 7, 17, 1}, {}}};
  EXPECT_EQ(ends(Policy::earliest_end, &earlier), (Ends{7, 27, 17}));
}

}  // namespace
}  // namespace blomers::planner
