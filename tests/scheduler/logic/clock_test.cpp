// Intervals when the clock is set, and attempts' numbers when the journal is restored.
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class SetClock : public RunningTasks, public testing::WithParamInterface<int> {
 protected:
  void set_clock() { time_.step_utc(Seconds{GetParam()}); }
};

TEST_P(SetClock, ARetrysPauseKeepsItsLength) {
  submit_command("a", "retries='1' backoff='3s'");
  Attached& dispatcher = attach();
  report(next_order(dispatcher), exited(1));
  time_.run_for(1s);
  set_clock();
  EXPECT_NEAR(wait_for_order(dispatcher).count(), 2, 0.1);
}

TEST_P(SetClock, SoDoesOneThatBeginsAfterwards) {
  submit_command("a", "retries='1' backoff='3s'");
  Attached& dispatcher = attach();
  const orders::Order order = next_order(dispatcher);
  set_clock();
  report(order, exited(1));
  EXPECT_NEAR(wait_for_order(dispatcher).count(), 3, 0.1);
}

TEST_P(SetClock, APauseIsNoLongerAfterARestart) {
  submit_command("a", "retries='1' backoff='3s'");
  report(next_order(attach()), exited(1));
  set_clock();
  crash_and_restart();
  EXPECT_LT(wait_for_order(attach()), 3.1s);
}

TEST_P(SetClock, ANodeIsAvoidedForAsLongAsBefore) {
  const queue::JobId id = submit_command("a");
  report(next_order(attach()), {.outcome = Outcome::unreachable});
  set_clock();
  time_.run_for(110s);
  EXPECT_THAT(queued(id)->avoided_nodes(jobs().now()), ElementsAre("n1"));
  time_.run_for(20s);
  EXPECT_THAT(queued(id)->avoided_nodes(jobs().now()), IsEmpty());
}

TEST_P(SetClock, AnOrdersAgeIsTrue) {
  submit_command("a");
  next_order(attach());
  time_.run_for(5s);
  set_clock();
  EXPECT_NEAR(next_order(attach()).age.count(), 5, 0.1);
}

TEST_P(SetClock, NoAttemptNumberRepeatsAfterARestore) {
  submit_command("a", "count='9'");
  set_clock();
  report(next_order(attach()), exited(0));
  db::copy_database(folder_ / "scheduler.db", folder_ / "backup.db");
  const std::int64_t stored = jobs().journal().last_attempt();
  std::set<std::int64_t> numbers;
  for (int restore = 0; restore < 3; ++restore) {
    parts_.reset();
    std::filesystem::copy_file(folder_ / "backup.db", folder_ / "scheduler.db",
                               std::filesystem::copy_options::overwrite_existing);
    set_clock();
    crash_and_restart();
    Attached& dispatcher = attach();
    for (int task = 0; task < 4; ++task) {
      const orders::Order order = next_order(dispatcher);
      EXPECT_TRUE(order.repeated || (order.attempt > stored && numbers.insert(order.attempt).second));
      EXPECT_LT(order.attempt, std::int64_t{1} << 53);
      report(order, exited(0));
    }
  }
  EXPECT_GE(numbers.size(), 9);
}

INSTANTIATE_TEST_SUITE_P(ByAnHour, SetClock, testing::Values(-3600, 3600));

using ClockSetBack = RunningTasks;

TEST_F(ClockSetBack, ReservationsAndExpectedEndsKeepTheirLengths) {
  report_node("n1", 2);
  const queue::JobId command = submit_command("a", "estimate='10min'");
  next_order(attach());
  submit(reservation("first", "60s"));
  const queue::JobId second = submit(reservation("second", "60s"));
  time_.run_for(30s);
  time_.step_utc(-1h);
  time_.run_for(85s);
  EXPECT_EQ(outcome_of(second), "unfinished");
  time_.run_for(10s);
  EXPECT_EQ(outcome_of(second), "done");
  EXPECT_NEAR((queued(command)->runs().at("t").end - time_.utc()).count(), 475, 1);
}

}  // namespace
}  // namespace blomers::service
