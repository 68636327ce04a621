#include <gtest/gtest.h>

#include "planner/planner.hpp"
#include "planner/search/independent/independent.hpp"
#include "planner/search/shop/graph.hpp"
#include "planner/verifier/verifier.hpp"
#include "tests/planner/searches/problems.hpp"

namespace blomers::planner {
namespace {

/// The parameter says whether the tasks have precedence and releases, and so which search plans them.
class OneTaskMachines : public testing::TestWithParam<bool> {
 protected:
  static model::Plan search(const model::Problem& problem, const model::Request& request,
                            const Parts& parts = {}) {
    model::Plan plan = GetParam() ? planner::plan(problem, request, parts)
                                  : plan_independent(problem, request, parts).value();
    verifier::require_valid(problem, plan);
    return plan;
  }

  model::Problem draw(int tasks, int machines) {
    return test::random_machines(random_, tasks, machines, GetParam());
  }

 private:
  Random random_{1};
};

TEST_P(OneTaskMachines, FindsTheOptimumOfTinyProblemsAndNeverBoundsAboveIt) {
  for (int round = 0; round < 300; ++round) {
    const model::Problem problem = draw(1 + round % 7, 1 + round % 3);
    const model::Plan plan = search(problem, {.generations = 60});
    const double optimum = test::exhaustive_makespan(problem);
    ASSERT_NEAR(plan.makespan, optimum, 1e-9) << "round " << round;
    ASSERT_LE(plan.lower_bound, optimum + 1e-9) << "round " << round;
  }
}

TEST_P(OneTaskMachines, EveryPlanOnTheWayIsValidAndBetterThanTheLast) {
  for (int round = 0; round < 20; ++round) {
    const model::Problem problem = draw(80, 2 + round);
    double last = model::never;
    const auto check = [&](const model::Plan& plan) {
      verifier::require_valid(problem, plan);
      // The general search also reports a plan that ends as soon and loads the nodes more evenly.
      const double allowance = GetParam() ? 1e-6 : 0;
      EXPECT_LT(plan.makespan, std::exchange(last, plan.makespan) + allowance);
    };
    const double makespan = search(problem, {.threads = 2, .generations = 20, .progress = check}).makespan;
    EXPECT_NEAR(makespan, last, 1e-9);
  }
}

TEST_P(OneTaskMachines, ThePlanDependsOnNeitherTimingNorVectorInstructions) {
  for (int round = 0; round < 2; ++round) {
    const model::Problem problem = draw(120, 9);
    const model::Request request{.seed = 5, .threads = 3, .generations = 40};
    EXPECT_EQ(search(problem, request).placements,
              search(problem, request, {.vector_instructions = false}).placements);
  }
}

TEST_P(OneTaskMachines, TheGeneralSearchKeepsTheirPlanAndPlacesWhatIsNew) {
  model::Problem problem = draw(100, 6);
  const model::Plan earlier = search(problem, {.generations = 20});
  test::add_task(problem, {1, 1, 1, 1, 1, 1});
  const model::Plan plan = planner::plan(problem, {.stop = [] { return 1.0; }, .earlier = &earlier});
  verifier::require_valid(problem, plan);
  for (std::size_t task = 0; task < earlier.placements.size(); ++task) {
    EXPECT_EQ(plan.placements[task].node, earlier.placements[task].node);
  }
  EXPECT_LE(plan.makespan, earlier.makespan + 1);
}

INSTANTIATE_TEST_SUITE_P(Searches, OneTaskMachines, testing::Bool(),
                         [](const auto& test) { return test.param ? "shop" : "independent"; });

TEST(Independent, DeclinesNodesThatCanRunTwoTasksAndTasksThatFitNowhere) {
  Random random(1);
  for (const double cores : {2.0, 0.5}) {
    model::Problem problem = test::random_machines(random, 5, 1, false);
    problem.nodes[0].capacity[0].amounts[0] = cores;
    EXPECT_FALSE(plan_independent(problem, {}).has_value());
  }
}

TEST(Independent, ComesCloseToTheRelaxationWhereSpeedsDifferWidely) {
  Random random(3);
  std::vector<test::Times> rows(400);
  for (test::Times& times : rows) {
    const double size = 1 + 3000 * random.unit();
    for (int machine = 0; machine < 12; ++machine) times.push_back(size * (1 + 1000 * random.unit()));
    std::ranges::sort(times);
  }
  const model::Plan plan = plan_independent(test::matrix(rows), {.generations = 10}).value();
  EXPECT_LT(plan.makespan, 1.004 * plan.lower_bound);
}

shop::ShopInstance as_shop(const model::Problem& problem) {
  shop::ShopInstance instance{.choices = as_one_task_machines(problem).value(),
                              .due = std::vector<model::Time>(problem.tasks.size(), model::never),
                              .in_target = std::vector<char>(problem.tasks.size(), 1)};
  for (auto& side : instance.neighbours) side.resize(problem.tasks.size());
  for (model::Index task = 0; task < instance.task_count(); ++task) {
    instance.release.push_back(problem.jobs[problem.tasks[task].job].release);
    for (const model::Index gate : problem.tasks[task].after) {
      for (const model::Index earlier : problem.gates[gate].tasks) {
        instance.neighbours[shop::before][task].push_back(earlier);
        instance.neighbours[shop::after][earlier].push_back(task);
      }
    }
  }
  shop::complete(instance);
  return instance;
}

TEST(ShopGraph, PathsKeptAcrossMovesEqualThoseMeasuredAfresh) {
  using namespace shop;
  Random random(2);
  for (int round = 0; round < 20; ++round) {
    const ShopInstance instance = as_shop(test::random_machines(random, 30, 3, true));
    Sequence sequence = dispatch(instance, 0.5, random);
    Graph graph(instance);
    Graph afresh(instance);
    graph.load(sequence);
    for (int attempt = 0; attempt < 300; ++attempt) {
      const Index task = random.below(30);
      const Index anchor = random.below(30);
      const Index next = graph[anchor].on_machine[after];
      const Index choice = instance.choices.find(task, instance.choices.all[graph.choice_of(anchor)].machine);
      if (choice == model::none || task == anchor || task == next || graph.may_lead_to<after>(task, anchor))
        continue;
      if (graph.is_task(next) && graph.may_lead_to<before>(task, next)) continue;
      graph.apply({task, choice, anchor, after});
      graph.store(sequence);
      afresh.load(sequence);
      // Tails run on to the horizon from the end that the sequence had when it was loaded.
      const Ticks growth = graph.length() - afresh.length();
      for (Index vertex = 0; vertex < 30; ++vertex) {
        ASSERT_EQ(graph[vertex].reach[before], afresh[vertex].reach[before]);
        ASSERT_EQ(graph[vertex].reach[after], afresh[vertex].reach[after] + growth);
      }
    }
  }
}

}  // namespace
}  // namespace blomers::planner
