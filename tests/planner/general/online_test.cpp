// List scheduling under uncertain run times, and the simulator that judges it.
#include <gtest/gtest.h>

#include <algorithm>

#include "planner/online/simulator.hpp"
#include "planner/online/tuning_search.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"
#include "tests/planner/general/random_problem.hpp"

namespace blomers::online {
namespace {

using model::Plan;
using model::Problem;

void expect_valid(const Problem& problem, Plan plan, int seed) {
  plan.lower_bound = 0;
  for (const verifier::Fault& fault : verifier::verify(problem, plan))
    ADD_FAILURE() << seed << ": " << fault.text;
}

TEST(Simulator, KeepsEveryConstraintWhenItFollowsThePlan) {
  for (int seed = 0; seed < 200; ++seed) {
    const Problem problem = test::random_problem(seed, {.tasks = seed % 40, .nodes = 1 + seed % 7});
    const Plan plan = planner::plan(problem, {.stop = [] { return 1.0; }});
    const UncertainProblem uncertain(problem, std::vector<Spread>(problem.tasks.size()));
    const Plan run = Simulator(uncertain, plan).run(std::vector(problem.tasks.size(), 1.0));
    expect_valid(problem, run, seed);
    EXPECT_LE(run.makespan, plan.makespan + 1e-6) << seed;
  }
}

TEST(ListScheduler, KeepsEveryConstraintAndStartsEveryTaskWithAnyTuning) {
  for (int seed = 0; seed < 400; ++seed) {
    Problem problem = test::random_problem(seed, {.tasks = seed % 40, .nodes = 1 + seed % 7});
    for (Problem::Gate& gate : problem.gates) gate.bytes.clear();
    problem.pool_capacity.resize(std::min<std::size_t>(problem.pool_capacity.size(), 1));
    for (Problem::Node& node : problem.nodes)  // so that no room is ever lost for good
      node.capacity.push_back({node.capacity.back().from + 50, model::Amounts(4, 1e3)});
    const Plan plan = planner::plan(problem, {.stop = [] { return 1.0; }});
    const UncertainProblem uncertain(problem, std::vector<Spread>(problem.tasks.size()));
    Random random(seed);
    const Priorities priorities(uncertain, plan,
                                {1, 2 * random.unit(), random.unit(), random.unit(), seed % 2 == 0});
    expect_valid(problem, Simulator(priorities).run(std::vector(problem.tasks.size(), 1.0)), seed);
  }
}

class UncertainTasks : public testing::Test {
 protected:
  UncertainTasks() { problem_.jobs.resize(1); }

  void add_node(double cores, double speed) {
    problem_.node_sets.front().nodes.push_back(static_cast<Index>(problem_.nodes.size()));
    problem_.nodes.push_back({{{0, {cores}}}, speed});
  }

  Index add_tasks(int count, Time estimate, double spread, Index after = none, double cores = 1) {
    Problem::Task task{0, static_cast<Index>(problem_.shapes.size()), estimate};
    problem_.shapes.push_back({.demand = {cores}});
    if (after != none) {
      task.after = {static_cast<Index>(problem_.gates.size())};
      problem_.gates.push_back({{after}});
    }
    problem_.tasks.insert(problem_.tasks.end(), count, task);
    spreads_.insert(spreads_.end(), count, {spread});
    return static_cast<Index>(problem_.tasks.size() - 1);
  }

  /// With no tuning, it follows the plan.
  Plan run(const std::optional<Tuning>& tuning, std::vector<double> factors = {}) const {
    factors.resize(problem_.tasks.size(), 1);
    const UncertainProblem uncertain(problem_, spreads_);
    const Plan plan = planner::plan(problem_, {.stop = [] { return 1.0; }});
    if (!tuning) return Simulator(uncertain, plan).run(factors);
    const Priorities priorities(uncertain, plan, *tuning);
    return Simulator(priorities).run(factors);
  }

  double mean_makespan(const std::optional<Tuning>& tuning) const {
    constexpr int draws = 100;
    Random random(1);
    double sum = 0;
    for (int draw = 0; draw < draws; ++draw)
      sum += run(tuning, UncertainProblem(problem_, spreads_).draw_factors(random)).makespan;
    return sum / draws;
  }

  std::optional<Tuning> search_from(const std::optional<Tuning>& current) const {
    return search_tuning({problem_, spreads_}, planner::plan(problem_, {.generations = 50}), current, 1, {});
  }

  Problem problem_{.node_sets = {{}}};
  std::vector<Spread> spreads_;
};

TEST_F(UncertainTasks, ASlowNodeWorksEarlyButTakesNoUncertainTaskNearTheEnd) {
  add_node(4, 2);
  add_node(2, 0.5);
  add_tasks(200, 1, 0.8);
  const Plan plan = run(Tuning{});
  Time last_slow_start = -1;
  for (const model::Placement& placement : plan.placements) {
    if (placement.node == 1) last_slow_start = std::max(last_slow_start, placement.start);
  }
  EXPECT_GT(last_slow_start, plan.makespan / 4);
  EXPECT_LT(last_slow_start, plan.makespan - 6);
  EXPECT_LT(mean_makespan(Tuning{}), 0.95 * mean_makespan(std::nullopt));
}

TEST_F(UncertainTasks, TheChoicesAreTheSameAtAnyScaleOfTime) {
  add_node(4, 2);
  add_node(2, 0.5);
  add_tasks(30, 1, 0.5, add_tasks(30, 2, 0.5));
  const Plan plan = run(Tuning{}, {3, 0.3, 1.7, 0.9});
  for (Problem::Task& task : problem_.tasks) task.estimate *= 4096;
  EXPECT_NEAR(run(Tuning{}, {3, 0.3, 1.7, 0.9}).makespan / 4096, plan.makespan, 1e-6);
}

TEST_F(UncertainTasks, TheLongestChainGetsTheFastNodeWhereverItStands) {
  add_node(1, 1);
  add_node(1, 2);
  add_tasks(4, 2, 0.1);
  const Index head = add_tasks(1, 1, 0.1);
  add_tasks(1, 20, 0.1, head);
  const Plan plan = run(Tuning{});
  EXPECT_EQ(plan.placements[head].start, 0);
  EXPECT_DOUBLE_EQ(plan.makespan, 10.5);
}

TEST_F(UncertainTasks, NarrowTasksDoNotStarveAWideOne) {
  add_node(4, 1);
  add_tasks(100, 1, 0.3);
  const Index wide = add_tasks(1, 1, 0.3, add_tasks(1, 0.5, 0.3), 4);
  add_tasks(1, 20, 0.3, wide);
  EXPECT_LT(run(Tuning{}, {1.1, 1.3, 1.6}).placements[wide].start, 2);
}

TEST_F(UncertainTasks, SamplingLeavesAPlanOfGuesses) {
  add_node(2, 1);
  add_node(2, 1);
  add_tasks(40, 1, 0.8);
  EXPECT_TRUE(search_from(std::nullopt));
}

TEST_F(UncertainTasks, SamplingKeepsToAPlanThatNoListWouldFindIfTimesAreKnown) {
  add_node(1, 1);
  add_node(1, 1);
  add_tasks(2, 3, 0.01);
  add_tasks(3, 2, 0.01);
  EXPECT_DOUBLE_EQ(run(Tuning{}).makespan, 7);
  const std::optional<Tuning> found = search_from(Tuning{});
  EXPECT_TRUE(!found || found->keeps_order);
}

}  // namespace
}  // namespace blomers::online
