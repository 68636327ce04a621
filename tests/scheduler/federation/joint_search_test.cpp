#include "scheduler/federation/joint_search/joint_search.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"
#include "scheduler/federation/joint_search/validation.hpp"
#include "tests/planner/general/random_problem.hpp"

namespace blomers::federation {
namespace {

const model::Request at_once{.stop = [] { return 1.0; }};

TEST(JointSearch, GivesAHelperTheVerySameProblem) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const model::Problem problem = test::random_problem(seed, {});
    const model::Plan helpers = unpack_plan(search_for_other(pack_problem(problem, nullptr), at_once));
    EXPECT_EQ(helpers.placements, planner::plan(problem, at_once).placements) << seed;
  }
}

TEST(JointSearch, AdoptsABetterPlanAndNoFalseOne) {
  int adopted = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const model::Problem problem = test::random_problem(seed, {});
    const model::Plan own = planner::plan(problem, at_once);
    model::Plan invalid = own;
    for (model::Placement& placement : invalid.placements) placement.start = placement.end = 0;
    const Choice refused = choose_plan(problem, own, {pack(invalid), "1 2 x", ""});
    EXPECT_EQ(refused.valid, 0);
    EXPECT_EQ(refused.plan.placements, own.placements);

    const Choice choice =
        choose_plan(problem, own, {search_for_other(pack_problem(problem, &own), {.generations = 2})});
    EXPECT_EQ(choice.valid, 1);
    EXPECT_TRUE(verifier::verify(problem, choice.plan).empty());
    adopted += choice.foreign ? 1 : 0;
  }
  EXPECT_GT(adopted, 2);
}

TEST(JointSearch, PlansOrRefusesAProblemWithAnyNumberChanged) {
  const std::vector<std::string> strange{"-1",   "0",   "1",    "2",   "7",         "0.5",
                                         "1e30", "inf", "-inf", "nan", "2147483647"};
  Random random(1);
  int refused = 0;
  constexpr int trials = 1500;
  for (int trial = 0; trial < trials; ++trial) {
    const model::Problem problem = test::random_problem(trial % 50, {.tasks = 6, .nodes = 3});
    const model::Plan earlier = planner::plan(problem, at_once);
    const std::string packed = pack_problem(problem, &earlier);
    std::vector<std::string_view> words = split(packed);
    words[random.below(words.size())] = strange[random.below(strange.size())];
    std::string changed;
    for (const std::string_view word : words) changed.append(word) += ' ';
    try {
      EXPECT_EQ(unpack_plan(search_for_other(changed, at_once)).placements.size(), problem.tasks.size());
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, trials / 4);
  EXPECT_LT(refused, trials);
}

}  // namespace
}  // namespace blomers::federation
