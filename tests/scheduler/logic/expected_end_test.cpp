#include "planner/explain/expected_end.hpp"

#include "planner/formats/pools/pools.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class ExpectedEnds : public RunningTasks {
 protected:
  ExpectedEnds() { parts_->learning.configure({}); }

  explain::ExpectedEnd end_of(queue::JobId id) {
    time_.run_for(0.2s);
    const queue::Schedule& schedule = *planning().schedule();
    return explain::expected_end_of(*schedule.planned(id), schedule.plan.origin).value();
  }
  double time_left(queue::JobId id) { return (end_of(id).expected - time_.utc()).count(); }
  std::string words_on(queue::JobId id) { return explain::describe(end_of(id), time_.utc()); }

  /// Ends the next `count` tasks together, after they have run for `time`.
  void run_tasks(Attached& dispatcher, int count, Seconds time, Seconds cpu = 0s, Bytes memory = {}) {
    std::vector<orders::Order> orders;
    while (std::ssize(orders) < count) orders.push_back(next_order(dispatcher));
    const Timestamp started = time_.utc();
    for (const orders::Order& order : orders) report(order, {.started = started});
    time_.run_for(time);
    for (const orders::Order& order : orders) report(order, {Outcome::exited, started, time, cpu, memory, 0});
  }
};

TEST_F(ExpectedEnds, ThereIsNoEstimateAtFirstAndThenARangeThatNarrows) {
  const queue::JobId id = submit_command("a", "count='20'");
  Attached& dispatcher = attach();
  EXPECT_EQ(words_on(id), "has no estimate yet");
  run_tasks(dispatcher, 1, 10s);
  const explain::ExpectedEnd first = end_of(id);
  EXPECT_EQ(first.basis, model::Basis::runs);
  EXPECT_THAT(words_on(id), testing::ContainsRegex("should end in .* to .*, at about"));
  for (const Seconds time : {9s, 11s, 10s, 12s, 8s, 10s, 9s, 11s, 10s}) run_tasks(dispatcher, 1, time);
  const explain::ExpectedEnd later = end_of(id);
  EXPECT_LT(later.cautious - later.optimistic, (first.cautious - first.optimistic) / 4);
  EXPECT_NEAR(time_left(id), 100, 6);
}

TEST_F(ExpectedEnds, RunningTasksFollowWhatHasBeenLearnedSinceTheyStarted) {
  report_node("n1", 10);
  const queue::JobId id = submit_command("a", "count='10' estimate='50m'");
  run_tasks(attach(), 8, 7s);
  EXPECT_LT(time_left(id), 10);
  for (const std::string& task : queued(id)->running_tasks())
    EXPECT_LT(queued(id)->runs().at(task).end, time_.utc() + 10s);
}

TEST_F(ExpectedEnds, OutsideLoadSlowsOnlyProcessorTime) {
  report_node("n1", 1, 0.9);
  Attached& dispatcher = attach();
  const queue::JobId sleeping = submit_command("a", "count='8' estimate='1s'");
  run_tasks(dispatcher, 1, 1s);
  run_tasks(dispatcher, 1, 1s);
  run_tasks(dispatcher, 1, 1s);
  EXPECT_NEAR(time_left(sleeping), 5, 1);
  for (int i = 0; i < 5; ++i) run_tasks(dispatcher, 1, 1s);

  const queue::JobId computing = submit("<job name='b'><task name='t' count='8' command='solve'/></job>");
  for (int i = 0; i < 3; ++i) run_tasks(dispatcher, 1, 10s, 1s);
  EXPECT_NEAR(time_left(computing), 50, 10);
  report_node("n1", 1, 0);
  time_.run_for(2s);
  EXPECT_LT(time_left(computing), 8);
}

TEST_F(ExpectedEnds, AFrozenTaskEndsAfterThePauseAndItsLikeAreNotTakenForLonger) {
  const queue::JobId id = submit_command("a", "count='2' estimate='100s'");
  const orders::Order order = next_order(attach());
  const Timestamp started = time_.utc();
  report(order, {.started = started});
  time_.run_for(40s);
  parts_->pool.registry().set_owner_state(
      "n1:7470", {.pause = reports::Pause{.since = time_.utc(), .until = time_.utc() + 1000s}});
  report(order, {.started = started, .real = 40s, .frozen = true});
  time_.run_for(500s);
  EXPECT_NEAR(time_left(id), 660, 2);
  parts_->pool.registry().set_owner_state("n1:7470", {});
  report(order, {.started = started, .real = 40s, .paused = 500s});
  time_.run_for(2s);
  EXPECT_NEAR(time_left(id), 158, 2);
}

TEST_F(ExpectedEnds, AJobBehindWorkWithNoEstimateHasNoneEither) {
  submit_command("long", "", "", "bob");
  next_order(attach({.user = "bob"}));
  attach();
  EXPECT_EQ(words_on(submit_command("short", "estimate='2s'")), "has no estimate yet");
}

TEST_F(ExpectedEnds, AShortTaskIsNotPromisedTheTimeOfAJobThatCannotStart) {
  submit_command("long", "", "", "bob");
  time_.run_for(2s);
  attach();
  EXPECT_NEAR(time_left(submit_command("short", "estimate='2s'")), 2, 0.5);
}

TEST_F(ExpectedEnds, ATimeLimitStandsInForAnEstimateButLeavesNoTaskUnplaced) {
  // The clock starts at 08:00 UTC.
  parts_->pool.set_file(std::make_shared<model::PoolFile>(formats::read_pool(
      "<pool><node name='n1'><owner hours='18:00-08:05 UTC'/></node></pool>", "pool.xml")));
  Attached& dispatcher = attach();
  const queue::JobId id = submit_command("a", "time-limit='8h'");
  EXPECT_NEAR(time_left(id), 18 * 3600, 5);
  EXPECT_THAT(words_on(id), HasSubstr("has no estimate yet, but its time limits end it within 18h"));
  EXPECT_GT(time_left(submit_command("b", "time-limit='3d'")), 24 * 3600);
  EXPECT_THAT(dispatcher.received.orders, IsEmpty());
}

TEST_F(ExpectedEnds, WhatIsLearnedOfEachInputOutlastsARestart) {
  const std::string sweep =
      "<job name='a'><task name='t' command='convert $F'><sweep name='F' values='x y z'/></task></job>";
  submit(sweep);
  Attached& dispatcher = attach();
  for (const Seconds time : {1s, 100s, 10s}) run_tasks(dispatcher, 1, time);
  time_.run_for(1s);
  attached_.clear();
  crash_and_restart();
  parts_->learning.configure({});
  const queue::JobId again = submit(sweep);
  EXPECT_NEAR(time_left(again), 111, 3);
  EXPECT_LT(end_of(again).cautious - time_.utc(), 140s);
}

TEST_F(ExpectedEnds, TasksThatUseMoreMemoryThanTheyAskForNoLongerShareANode) {
  report_node("n1", 4);
  parts_->pool.set_file(std::make_shared<model::PoolFile>(
      formats::read_pool("<pool><node name='n1' memory='1GiB'/></pool>", "pool.xml")));
  const queue::JobId id = submit_command("a", "count='20' estimate='10s' memory='50MB'");
  Attached& dispatcher = attach();
  run_tasks(dispatcher, 4, 10s, 0s, mebibytes(410));
  time_.run_for(1s);
  run_tasks(dispatcher, static_cast<int>(dispatcher.received.orders.size()), 10s, 0s, mebibytes(410));
  time_.run_for(1s);
  EXPECT_EQ(queued(id)->running(), 2);
}

TEST(ExpectedEndText, IsRounderTheWiderTheRange) {
  const Timestamp now = from_unix_seconds(1e9);
  const auto text = [&](Seconds low, Seconds high) {
    return explain::range_text({now + low, now + low, now + high}, now);
  };
  EXPECT_EQ(text(300s, 300s), "5m");
  EXPECT_EQ(text(20.2s, 24.1s), "20s to 25s");
  EXPECT_EQ(text(0.1s, 2.5s), "up to 3s");
  EXPECT_EQ(text(1234s, 5678s), "21m to 1h 40m");
  EXPECT_EQ(text(-5s, -4.9s), "1s");
}

}  // namespace
}  // namespace blomers::service
