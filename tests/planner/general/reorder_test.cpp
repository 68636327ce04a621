// The local searches that reorder tasks, alone and as the main method of the general search.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "planner/model/search_state.hpp"
#include "planner/planner.hpp"
#include "planner/search/general/objective.hpp"
#include "planner/search/general/structure.hpp"
#include "planner/search/reorder/critical_path_search.hpp"
#include "planner/search/reorder/forward_backward.hpp"
#include "planner/verifier/verifier.hpp"
#include "tests/planner/general/random_problem.hpp"

namespace blomers::planner {
namespace {

using model::Plan;
using model::Problem;

Plan first_plan(const Problem& problem) {
  return plan(problem, {.stop = [] { return 1.0; }});
}

/// Every other job must keep its end, and all the others are to end sooner.
Target every_other_job(const Instance& instance, const Plan& plan) {
  Target target{.dues = Objective(instance).job_ends(plan)};
  for (Index job = 0; job < std::ssize(target.dues); job += 2) {
    target.jobs.push_back(job);
    target.end = std::max(target.end, target.dues[job]);
  }
  for (const Index job : target.jobs) target.dues[job] = target.end;
  return target;
}

/// Checks what a search gives for random problems, before any decoding could mend it. Returns how many it
/// shortened.
template <class Search>
int count_valid_gains(bool with_pool, const Search& search) {
  int gains = 0;
  for (int seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = test::random_problem(seed, {.tasks = 5 + seed % 40, .nodes = 2 + seed % 5});
    for (auto& gate : problem.gates) gate.bytes.clear();
    for (auto& shape : problem.shapes) shape.pool_demand.resize(with_pool ? 1 : 0);
    const Instance instance(problem);
    const Plan before = first_plan(problem);
    const Target target = every_other_job(instance, before);
    Bookings vacant(instance);
    Random random(seed);
    WorkBudget budget([](std::int64_t) { return false; });
    std::optional<Plan> after = search(instance, vacant, before, target, random, budget);
    if (!after) continue;
    EXPECT_NO_THROW(verifier::require_valid(problem, *after));
    const std::vector<Time> ends = Objective(instance).job_ends(*after);
    for (std::size_t job = 0; job < ends.size(); ++job) EXPECT_LE(ends[job], target.dues[job] + 1e-3);
    if (std::ranges::all_of(target.jobs, [&](Index job) { return ends[job] < target.end - 1e-3; })) ++gains;
  }
  return gains;
}

TEST(Reorder, TabuSearchKeepsCapacitiesRunningTasksAndDueTimes) {
  EXPECT_GT(count_valid_gains(false,
                              [](auto& instance, auto& vacant, auto& plan, auto& target, auto&... rest) {
                                return search_critical_path(instance, vacant, plan, target, false, 200,
                                                            rest...);
                              }),
            30);
}

TEST(Reorder, ForwardBackwardKeepsCapacitiesRunningTasksAndDueTimes) {
  EXPECT_GT(count_valid_gains(true,
                              [](auto& instance, auto& vacant, auto& plan, auto& target, auto&... rest) {
                                return search_forward_backward(instance, vacant, plan, target, false, 50,
                                                               rest...);
                              }),
            30);
}

void add_task(Problem& problem, Problem::Shape shape, Index node, Time time, Index after = none) {
  shape.node_set = static_cast<Index>(problem.node_sets.size());
  problem.node_sets.push_back({{node}});
  problem.shapes.push_back(std::move(shape));
  problem.tasks.push_back(
      {static_cast<Index>(problem.jobs.size()) - 1, static_cast<Index>(problem.shapes.size()) - 1, time});
  if (after == none) return;
  problem.tasks.back().after = {static_cast<Index>(problem.gates.size())};
  problem.gates.push_back({{after}});
}

Problem job_shop(std::uint64_t seed, int jobs = 8) {
  Random random(seed);
  std::vector<Index> route(8);
  std::iota(route.begin(), route.end(), 0);
  Problem problem{.nodes = std::vector<Problem::Node>(route.size(), {{{0, {1}}}}), .users = {{}, {}}};
  for (int job = 0; job < jobs; ++job) {
    problem.jobs.emplace_back();
    random.shuffle(route);
    for (const Index node : route) {
      const Index last = node == route.front() ? none : static_cast<Index>(problem.tasks.size()) - 1;
      add_task(problem, {}, node, random.between(1, 99), last);
    }
  }
  return problem;
}

Problem project(std::uint64_t seed) {
  Random random(seed);
  Problem problem{.nodes = {{{{0, {64}}}}},
                  .pool_capacity = {{0, {20, 20, 20, 20, 20}}},
                  .jobs = {{}},
                  .users = {{}, {}}};
  for (Index task = 0; task < 40; ++task) {
    model::Amounts demand(5);
    for (double& amount : demand) amount = random.between(0, 10);
    add_task(problem, {.pool_demand = demand}, 0, random.between(1, 10),
             task < 5 ? none : random.below(task));
  }
  return problem;
}

constexpr Time closed_until = 25;

/// Adds what a service hands the planner. It delays the best plan by `closed_until`, and changes nothing
/// else.
Problem in_service(Problem problem) {
  for (auto& job : problem.jobs) job.deadline = 1e6;
  const auto nodes = static_cast<Index>(problem.nodes.size());
  problem.jobs.push_back({.user = 1, .priority = 1});
  for (Index node = 0; node < nodes; ++node) {
    model::Capacity& capacity = problem.nodes[node].capacity;
    const double cores = capacity[0].amounts[0];
    problem.running.push_back({static_cast<Index>(problem.tasks.size()), {node}, -1, 10, cores});
    add_task(problem, {.demand = {cores}}, node, 11);
    capacity.insert(capacity.end(), {{10, {0}}, {closed_until, {cores}}, {1e5, {0}}});
  }
  problem.nodes.push_back({{{0, {4}}}});
  for (const double cores : {1, 3, 2}) add_task(problem, {.demand = {cores}}, nodes, 5);
  return problem;
}

Method main_method(const Problem& problem) {
  return structure_of(Instance(problem), first_plan(problem)).main_method;
}

TEST(Reorder, HarmlessConstraintsCostNeitherAShopNorAProjectMuch) {
  for (int seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    const Problem plain = seed % 2 == 0 ? job_shop(seed) : project(seed);
    const Problem problem = in_service(plain);
    EXPECT_EQ(main_method(problem), seed % 2 == 0 ? Method::critical_path : Method::forward_backward);
    const Plan earlier = first_plan(problem);
    const Plan found = plan(problem, {.generations = 120, .earlier = &earlier});
    verifier::require_valid(problem, found);
    EXPECT_LT(found.makespan, earlier.makespan);
    EXPECT_LE(found.makespan - closed_until, 1.03 * plan(plain, {.generations = 120}).makespan);
  }
}

TEST(Reorder, AShopOfLicencesIsPlannedAsWellAsOneOfNodes) {
  const Problem shop = job_shop(3);
  Problem problem = shop;
  problem.pool_capacity = {{0, model::Amounts(shop.nodes.size(), 1)}};
  problem.nodes.assign(3, {{{0, {4}}}});
  for (Problem::Shape& shape : problem.shapes) {
    shape.pool_demand.resize(shop.nodes.size());
    shape.pool_demand[shop.node_sets[shape.node_set].nodes.front()] = 1;
    problem.node_sets[shape.node_set].nodes = {0, 1, 2};
  }
  EXPECT_EQ(main_method(problem), Method::critical_path);
  const Plan found = plan(problem, {.generations = 120});
  verifier::require_valid(problem, found);
  EXPECT_LE(found.makespan, 1.03 * plan(shop, {.generations = 120}).makespan);
}

TEST(Reorder, RepeatsItselfForTheSameSeedThreadsAndGenerations) {
  for (const Problem& problem : {in_service(job_shop(7)), in_service(project(7))}) {
    const model::Request request{.seed = 5, .threads = 3, .generations = 40};
    EXPECT_EQ(plan(problem, request).placements, plan(problem, request).placements);
  }
}

TEST(Reorder, GivesOnlyValidPlansAsTheMainMethodUnderEveryConstraint) {
  int reordered = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Problem problem = test::random_problem(seed, {.tasks = 45});
    for (auto& shape : problem.shapes) {
      if (seed % 2 == 0) shape.pool_demand = {1};
      if (seed % 2 == 1) shape.demand = {1, 4};
    }
    for (auto& node : problem.nodes) node.capacity.front().amounts[1] = 7;
    problem.links.clear();
    for (auto& node : problem.nodes) node.bandwidth = 20;
    for (Index task = 3; task < 45; task += 2) {
      problem.tasks[task].after.push_back(static_cast<Index>(problem.gates.size()));
      problem.gates.push_back({{task - 3}});
    }
    if (main_method(problem) == Method::ruin_and_recreate) continue;
    ++reordered;
    const auto check = [&](const Plan& plan) {
      EXPECT_NO_THROW(verifier::require_valid(problem, plan)) << seed;
    };
    check(plan(problem, {.generations = 35, .progress = check}));
  }
  EXPECT_GT(reordered, 10);
}

TEST(Reorder, ALargeShopStartsFromDispatchingWhateverTheServiceAdds) {
  const Problem problem = in_service(job_shop(2, 400));
  ASSERT_EQ(main_method(problem), Method::critical_path);
  const Plan found = plan(problem, {.generations = 1}, {.local_search = false});
  verifier::require_valid(problem, found);
  EXPECT_LT(found.makespan, first_plan(problem).makespan);
  EXPECT_LT(found.makespan, 1.01 * found.lower_bound);
}

TEST(Reorder, IsNotTheMainMethodWhereItCannotListTheDependencies) {
  Problem problem = job_shop(2, 90);
  ASSERT_EQ(main_method(problem), Method::critical_path);
  Problem::Gate barrier{std::vector<Index>(problem.tasks.size() / 2)};
  std::iota(barrier.tasks.begin(), barrier.tasks.end(), 0);
  for (std::size_t task = barrier.tasks.size(); task < problem.tasks.size(); ++task)
    problem.tasks[task].after.push_back(static_cast<Index>(problem.gates.size()));
  problem.gates.push_back(barrier);
  EXPECT_EQ(main_method(problem), Method::ruin_and_recreate);
}

TEST(ResumedSearch, ShortSearchesAddUpToALongOne) {
  const Problem problem = in_service(project(3));
  model::SearchState state;
  double alone = never;
  for (std::uint64_t round = 0; round < 40; ++round) {
    plan(problem, {.seed = round, .generations = 12, .state = &state});
    alone = std::min(alone, plan(problem, {.seed = round, .generations = 12}).makespan);
  }
  ASSERT_EQ(state.islands.size(), 1U);
  EXPECT_GE(state.islands[0].age, 400);
  EXPECT_GT(state.islands[0].population.size(), 8U);
  EXPECT_LT(state.best.makespan, alone);
}

TEST(ResumedSearch, GivesValidPlansWhenThePopulationNoLongerFits) {
  for (int seed = 0; seed < 30; ++seed) {
    Problem problem = test::random_problem(seed, {});
    model::SearchState state;
    const Plan earlier = plan(problem, {.threads = 2, .generations = 3, .state = &state});
    problem.nodes[seed % 4].capacity = {{0, {1, 2}}};
    problem.jobs[0].release += 7;
    problem.tasks.push_back({.estimate = 5});
    const auto check = [&](const Plan& plan) {
      EXPECT_NO_THROW(verifier::require_valid(problem, plan)) << seed;
    };
    check(plan(problem, {.threads = 1 + seed % 3,
                         .generations = 3,
                         .earlier = &earlier,
                         .progress = check,
                         .state = &state}));
  }
}

TEST(ResumedSearch, DoesNotStartWhenNoGainCouldBeSignificant) {
  const Problem problem = job_shop(1);
  const Plan earlier = first_plan(problem);
  for (const double part : {1.01, 0.1}) {
    model::SearchState state;
    const Time least_gain = part * (earlier.makespan - earlier.lower_bound);
    const Plan found =
        plan(problem, {.generations = 5, .earlier = &earlier, .least_gain = least_gain, .state = &state});
    EXPECT_EQ(state.islands.empty(), part > 1);
    EXPECT_EQ(found.placements == earlier.placements, part > 1);
  }
}

TEST(FairShare, CountsOnlyUsersWhoWaitForTheSameNodes) {
  Problem problem = in_service(job_shop(1));
  EXPECT_FALSE(FairShare(Instance(problem)).contested());
  add_task(problem, {}, 0, 5);
  EXPECT_TRUE(FairShare(Instance(problem)).contested());
}

}  // namespace
}  // namespace blomers::planner
