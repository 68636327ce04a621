#include <gmock/gmock.h>

#include "bench/forecast/cases/runs.hpp"
#include "scheduler/prediction/capacity/estimates.hpp"

namespace blomers::run_times {
namespace {

using namespace std::chrono_literals;

TEST(Learner, StartsFromTheGuessAndKeepsUsersAndCommandsApart) {
  Learner learner;
  learner.learn({{"ann", "render"}, "", 10s});
  EXPECT_EQ(learner.estimate({.user = "ann", .command = "render", .guess = 1h}).expected, 10s);
  EXPECT_EQ(learner.estimate({.user = "bob", .command = "render", .guess = 1h}).expected, 1h);
  EXPECT_EQ(learner.estimate({"ann", "encode"}).expected, Learner::default_estimate);
}

TEST(Learner, PicksAClusterAndLeavesItOnceItIsOverrun) {
  Learner learner;
  for (const Seconds took : {5s, 1000s, 5s, 5s, 1000s, 5s}) learner.learn({{"u", "fit"}, "", took});
  const Estimate estimate = learner.estimate({"u", "fit"});
  EXPECT_EQ(estimate.expected, 5s);
  EXPECT_GE(estimate.cautious, 1000s);
  EXPECT_EQ(learner.estimate({.user = "u", .command = "fit", .elapsed = 20s}).expected, 1000s);
  EXPECT_EQ(learner.estimate({.user = "u", .command = "fit", .limit = 2500s, .elapsed = 2000s}).expected,
            2500s);
}

TEST(Learner, ScalesWithANumberInTheCommandUnlessTheUserKnowsBetter) {
  Learner learner;
  learner.learn({{"u", "solve -n 10"}, "", 10s});
  EXPECT_EQ(learner.estimate({.user = "u", .command = "solve -n 5000", .guess = 2h}).expected, 2h);
  learner.learn({{"u", "solve -n 20"}, "", 40s});
  learner.learn({{"u", "solve -n 40"}, "", 160s});
  EXPECT_NEAR(learner.estimate({"u", "solve -n 60"}).expected.count(), 360, 40);
}

TEST(Learner, DoesNotTakeANewNumberForTheSameWorkOrAFasterNode) {
  Learner learner;
  for (int i = 0; i < 7; ++i) learner.learn({{.user = "u", .command = "sleep 41", .guess = 42s}, "a", 41s});
  const Work other{.user = "u", .command = "sleep 20", .guess = 21s};
  EXPECT_EQ(learner.estimate(other).expected, 21s);
  for (const char* node : {"b", "c", "b"}) learner.learn({other, node, 20s});
  EXPECT_NEAR(learner.speed("b") / learner.speed("a"), 1, 0.05);
  EXPECT_NEAR(learner.estimate(other).expected.count(), 20, 1);
}

TEST(Learner, LearnsSpeedsAndFollowsANodeThatChanges) {
  Learner learner;
  const auto ratio_after = [&](int rounds, Seconds on_new) {
    for (int i = 0; i < rounds; ++i) {
      learner.learn({{"u", "render"}, "old", 100s});
      learner.learn({{"u", "render"}, "new", on_new});
    }
    return learner.speed("new") / learner.speed("old");
  };
  EXPECT_NEAR(ratio_after(3, 50s), 2, 0.1);
  EXPECT_NEAR(learner.estimate({"u", "render"}).expected.count() / learner.speed("old"), 100, 5);
  EXPECT_NEAR(ratio_after(100, 200s), 0.5, 0.05);
  EXPECT_EQ(learner.speed("unknown"), 1);
}

TEST(Learner, ForgetsTheLeastRecentlyUsedFamilyAndSparesItsCopies) {
  Learner learner;
  learner.learn({{"first", "a"}, "", 7s});
  const Learner copy = learner;
  for (std::size_t i = 0; i < Learner::max_families; ++i) learner.learn({{std::to_string(i), "a"}, "", 1s});
  EXPECT_EQ(learner.estimate({"first", "a"}).runs, 0);
  EXPECT_EQ(copy.estimate({"first", "a"}).expected, 7s);
}

TEST(Learner, PredictsASweepFromItsFirstFewTasks) {
  for (const bench::NamedSweep& sweep : bench::sweep_kinds()) {
    const bench::RunTimeScore score = bench::score_sweep(sweep, 77);
    EXPECT_GT(score.accuracy, 0.9) << sweep.name;
    EXPECT_GT(score.within_cautious, 0.8) << sweep.name;
  }
}

TEST(Estimates, GiveEachCopyOfASweepItsOwnAndLeaveReservations) {
  model::Job job{.name = "j", .user = "u"};
  job.tasks = {{.name = "t",
                .count = 4,
                .estimate = 1h,
                .max_cores = 2,
                .command = "solve",
                .sweep = {{"N", {"10", "20", "40", "50"}}}},
               {.name = "hold", .estimate = 1h}};
  Learner learner;
  learner.learn(prediction::observed_run(job, job.tasks[0], "t[0]", 1, 10s).value());
  learner.learn(prediction::observed_run(job, job.tasks[0], "t[1]", 2, 10s).value());
  learner.learn(prediction::observed_run(job, job.tasks[0], "t[2]", 1, 40s).value());
  prediction::Estimates estimates(learner);
  estimates.revise(job);
  ASSERT_EQ(job.tasks[0].copy_estimates.size(), 4);
  EXPECT_NEAR(job.tasks[0].copy_estimates[3].count(), 50, 3);
  EXPECT_EQ(job.tasks[1].estimate, 1h);
  EXPECT_THAT(estimates.stretches().at(job.id), testing::ElementsAre(testing::Pair("t", testing::Gt(1))));
}

TEST(Estimates, AreNotCutByATimeLimitThatOnlyAFastNodeKeeps) {
  model::Job job{.name = "j", .user = "u", .tasks = {{.name = "t", .command = "solve"}}};
  job.tasks[0].execution.time_limit = 100s;
  job.tasks[0].estimate_given = false;
  Learner learner;
  learner.learn(prediction::observed_run(job, job.tasks[0], "t", 1, 180s).value());
  prediction::Estimates estimates(learner);
  estimates.revise(job);
  EXPECT_EQ(job.tasks[0].estimate, 180s);
}

TEST(Estimates, TellWhatIsLeftOfATaskThatHasOverrun) {
  const model::Job job{
      .name = "j", .user = "u", .tasks = {{.name = "t", .estimate = 5s, .command = "solve"}}};
  Learner learner;
  EXPECT_EQ(prediction::time_left(learner, job, job.tasks[0], "t", 1, 2, 10s), 0s);
  for (const Seconds took : {5s, 1000s, 5s})
    learner.learn(prediction::observed_run(job, job.tasks[0], "t", 1, took).value());
  EXPECT_EQ(prediction::time_left(learner, job, job.tasks[0], "t", 1, 2, 10s), 490s);
}

TEST(CautiousEnds, PassDelaysOnAlongNodesAndDependencies) {
  model::PlanRecord plan;
  plan.jobs = {{.name = "a", .end = 30, .precedence = {{"second", {"first"}}}, .id = 1},
               {.name = "b", .end = 15, .id = 2},
               {.name = "c", .end = 5, .id = 3},
               {.name = "d", .id = 4}};
  plan.placements = {{"a", "second", "n2", {}, 10, 30, 1, false, 1},
                     {"a", "first[0]", "n1", {}, 0, 10, 1, false, 1},
                     {"b", "t", "n1", {}, 10, 15, 1, false, 2},
                     {"c", "t", "n1", {}, 0, 5, 1, false, 3}};
  prediction::add_cautious_ends(plan, {{1, {{"first", 2}, {"second", 1.5}}}});
  EXPECT_EQ(plan.jobs[0].cautious_end, 50);
  EXPECT_EQ(plan.jobs[1].cautious_end, 25);
  EXPECT_EQ(plan.jobs[2].cautious_end, 5);
  EXPECT_FALSE(plan.jobs[3].cautious_end);
}

}  // namespace
}  // namespace blomers::run_times
