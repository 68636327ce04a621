// Second attempts at stragglers, restarts on faster nodes, and the learning of nodes' speeds.
#include <cmath>

#include "core/random.hpp"
#include "planner/formats/pools/pools.hpp"
#include "protocol/orders/superseded.hpp"
#include "scheduler/prediction/speed_tests.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

using testing::DoubleNear;
using testing::Pair;

class Straggling : public RunningTasks {
 protected:
  void set_pool(const std::string& nodes) {
    parts_->pool.set_file(
        std::make_shared<model::PoolFile>(formats::read_pool("<pool>" + nodes + "</pool>", "pool.xml")));
  }

  void add_fast_node() {
    set_pool("<node name='n2' speed='4'/>");
    report_node("n2");
  }

  /// The task "t" starts on n1, and a node four times as fast comes a second later. "next" waits for "t".
  void start_slowly(const std::string& fields = "speculative='true'", const std::string& parts = "") {
    job_ = submit("<job name='a'><task name='t' estimate='100s' command='work' " + fields + ">" + parts +
                  "</task><task name='next' after='t' command='more'/></job>");
    first_ = next_order(*dispatcher_);
    time_.run_for(1s);
    add_fast_node();
  }

  std::vector<std::string> messages() {
    std::vector<std::string> all;
    for (const db::AttemptRow& row : jobs().journal().attempts(job_))
      all.push_back(parse_json(row.status).value("message", ""));
    return all;
  }

  Attached* dispatcher_ = &attach_with_lease({.claimant = "1 laptop local"});
  queue::JobId job_ = 0;
  orders::Order first_;
};

TEST_F(Straggling, TheFirstSuccessCountsAndTheOtherAttemptHoldsItsCoreUntilItHasStopped) {
  start_slowly();
  const orders::Order second = next_order(*dispatcher_);
  EXPECT_EQ(second.task, "t");
  EXPECT_THAT(second.nodes, ElementsAre("n2"));
  EXPECT_EQ(second.earlier_tries, 1);
  report(second, exited(0));
  EXPECT_THAT(jobs().journal().runs(job_).at(0).nodes, ElementsAre("n2"));

  const orders::Order stop = next_order(*dispatcher_);
  EXPECT_EQ(stop.attempt, first_.attempt);
  EXPECT_TRUE(stop.stop && stop.superseded);
  EXPECT_TRUE(queued(job_)->holdings().by_node.contains("n1"));
  report(first_, exited(0));
  EXPECT_FALSE(queued(job_)->holdings().by_node.contains("n1"));
  EXPECT_EQ(queued(job_)->done(), 1);

  report(next_order(*dispatcher_), exited(0));
  EXPECT_EQ(outcome_of(job_), "done");
  EXPECT_THAT(messages(), ElementsAre(orders::superseded_message, "", ""));
}

TEST_F(Straggling, AFailureOfEitherAttemptLeavesTheTaskToTheOtherAndNoThirdIsMade) {
  for (const bool first_fails : {true, false}) {
    crash_and_restart();
    dispatcher_ = &attach_with_lease();
    start_slowly();
    const orders::Order second = next_order(*dispatcher_);
    report(first_fails ? first_ : second, exited(1));
    EXPECT_GT(wait_for_order(*dispatcher_), 599s);
    EXPECT_EQ(queued(job_)->holdings().in_pool.sizes.cores, 1);
    report(first_fails ? second : first_, exited(1));
    EXPECT_EQ(outcome_of(job_), "failed");
  }
}

TEST_F(Straggling, ASecondAttemptMakesWayForWaitingWork) {
  start_slowly();
  const orders::Order second = next_order(*dispatcher_);
  submit_command("b");
  const orders::Order stop = next_order(*dispatcher_);
  EXPECT_EQ(stop.attempt, second.attempt);
  report(stop, {.outcome = Outcome::stopped});
  EXPECT_NE(next_order(*dispatcher_).job, job_);
  EXPECT_THAT(jobs().journal().runs(job_).at(0).nodes, ElementsAre("n1"));
}

TEST_F(Straggling, AfterACrashOneAttemptGoesOn) {
  start_slowly();
  const orders::Order second = next_order(*dispatcher_);
  crash_and_restart();
  dispatcher_ = &attach_with_lease({.claimant = "1 laptop local"});
  EXPECT_FALSE(next_order(*dispatcher_).stop);
  EXPECT_TRUE(next_order(*dispatcher_).superseded);
  report(second, {.outcome = Outcome::stopped});
  EXPECT_EQ(queued(job_)->holdings().in_pool.sizes.cores, 1);
  report(first_, exited(0));
  EXPECT_EQ(next_order(*dispatcher_).task, "next");
}

TEST_F(Straggling, CancellingStopsBothAttempts) {
  start_slowly();
  const orders::Order second = next_order(*dispatcher_);
  EXPECT_EQ(request(&PersistentQueue::cancel, job_), "");
  EXPECT_TRUE(next_order(*dispatcher_).stop);
  EXPECT_TRUE(next_order(*dispatcher_).stop);
  report(first_, {.outcome = Outcome::stopped});
  report(second, exited(0));
  EXPECT_THAT(execution().attempts().all(), IsEmpty());
  EXPECT_THAT(jobs().queue().stopping(), IsEmpty());
}

TEST_F(Straggling, ATaskThatHangsIsTriedAgainOnANodeThatIsNoFaster) {
  report_node("n2");
  submit_command("a", "estimate='10s' speculative='true'");
  const orders::Order first = next_order(*dispatcher_);
  const Seconds wait = wait_for_order(*dispatcher_);
  EXPECT_GT(wait, 15s);
  EXPECT_LT(wait, 120s);
  EXPECT_NE(next_order(*dispatcher_).nodes, first.nodes);
}

TEST_F(Straggling, AnUnmarkedTaskIsLeftAlone) {
  start_slowly("");
  EXPECT_GT(wait_for_order(*dispatcher_), 599s);
}

TEST_F(Straggling, ATaskThatWritesInPlaceIsRestartedInstead) {
  start_slowly("speculative='true'", "<writes file='out'/>");
  const orders::Order stop = next_order(*dispatcher_);
  EXPECT_TRUE(stop.stop && stop.attempt == first_.attempt);
  report(stop, {.outcome = Outcome::stopped});
  EXPECT_THAT(next_order(*dispatcher_).nodes, ElementsAre("n2"));
}

TEST_F(Straggling, ASpeedIsLearnedFromTasksThatHaveNotEndedAndIsKept) {
  parts_->learning.configure({});
  set_pool("<node name='n1' speed='2'/>");
  report_node("n2", 2);
  submit_command("a", "count='100'");
  for (int ended = 0; ended < 10;) {
    const orders::Order order = next_order(*dispatcher_);
    if (order.nodes.front() != "n1") continue;
    time_.run_for(0.1s);
    report(order, {.outcome = Outcome::exited, .real = 0.1s, .exit = 0});
    ++ended;
  }
  time_.run_for(1s);
  const double learned = parts_->pool.learner().speed("n2");
  EXPECT_LT(learned, 0.5);
  crash_and_restart();
  parts_->learning.configure({});
  EXPECT_EQ(parts_->pool.learner().speed("n2"), learned);
}

using run_times::SpeedModel;

double ratio_in(const SpeedModel::Speeds& speeds) {
  return std::exp(speeds.at("fast").logarithm - speeds.at("slow").logarithm);
}

/// Log-normal, from a fifth to five times its median.
Seconds unlike_length(Random& random) {
  return Seconds{std::exp(1.6 * (random.unit() + random.unit() - 1))};
}

TEST(SpeedModel, ComparesNodesOnUnlikeItemsAndBetterOnRepeatedOnes) {
  SpeedModel model;
  Random random(1);
  std::vector<Seconds> lengths;
  const auto run = [&](std::uint64_t item, bool on_fast) {
    model.add({on_fast ? "fast" : "slow", 1, item << 8, 0, lengths[item] / (on_fast ? 3 : 1)});
  };
  for (std::uint64_t item = 0; item < 100; ++item) {
    lengths.push_back(unlike_length(random));
    run(item, item % 4 != 0);
  }
  EXPECT_NEAR(ratio_in(model.fit({})), 3, 1);
  for (std::uint64_t item = 0; item < 20; ++item) run(item, item % 4 == 0);
  EXPECT_NEAR(ratio_in(model.fit({})), 3, 0.15);
}

TEST(SpeedModel, IsNotMisledWhenLongItemsGoToTheFastNode) {
  SpeedModel model;
  Random random(1);
  for (std::uint64_t item = 0; item < 300; ++item) {
    const Seconds length = unlike_length(random);
    const bool on_fast = length * (0.5 + random.unit()) > 0.8s;
    model.add({on_fast ? "fast" : "slow", 1, item << 8, std::log(1e6 * length.count()),
               length / (on_fast ? 2 : 1)});
    if (item % 50 == 0) model.fit({});
  }
  EXPECT_NEAR(ratio_in(model.fit({})), 2, 0.1);
}

TEST(SpeedModel, ATestsHintGivesWayToRealTasks) {
  SpeedModel model;
  model.set_prior("slow", {std::log(2)});
  model.set_prior("fast", {0});
  EXPECT_DOUBLE_EQ(ratio_in(model.fit({})), 0.5);
  for (std::uint64_t item = 0; item < 12; ++item)
    model.add({item % 2 == 0 ? "fast" : "slow", 1, item << 8, 0, item % 2 == 0 ? 1s : 2s});
  EXPECT_NEAR(ratio_in(model.fit({})), 2, 0.25);
}

TEST(SpeedModel, FollowsANodeThatChanges) {
  SpeedModel model;
  for (std::uint64_t item = 0; item < 3 * SpeedModel::most_observations; ++item) {
    const bool has_changed = item > SpeedModel::most_observations;
    model.add({item % 2 == 0 ? "fast" : "slow", 1, item << 8, 0, item % 2 == 0 && has_changed ? 1s : 2s});
    if (item % 500 == 0) model.fit({});
  }
  EXPECT_NEAR(ratio_in(model.fit({})), 2, 0.1);
}

TEST(SpeedTest, ScoresAreScaledByKnownNodesAndNoiseIsIgnored) {
  EXPECT_THAT(speeds_from_scores({{"a", 100}, {"b", 108}, {"c", 50}}, {}),
              ElementsAre(Pair("a", 1), Pair("b", 1), Pair("c", 0.5)));
  EXPECT_THAT(speeds_from_scores({{"known", 100}, {"new", 200}}, {{"known", 3}}).at("new"),
              DoubleNear(6, 1e-9));
}

}  // namespace
}  // namespace blomers::service
