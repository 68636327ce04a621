// How plans, orders and attempts follow a node's owner.
#include "planner/formats/pools/pools.hpp"
#include "protocol/orders/vacating.hpp"
#include "scheduler/execution/owner_rules.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class OwnedNode : public RunningTasks {
 protected:
  void owner_says(const reports::OwnerState& state) {
    parts_->pool.registry().set_owner_state("n1:7470", state);
  }
  void describe_node(const std::string& xml) {
    parts_->pool.set_file(
        std::make_shared<const model::PoolFile>(formats::read_pool("<pool>" + xml + "</pool>", "pool.xml")));
  }
  int offered_cores() { return model::offered(planning().schedule()->pool.nodes.at(0)).cores; }
};

TEST_F(OwnedNode, TasksYieldUnlessItsAgentOrThePoolFileSaysDedicated) {
  Attached& dispatcher = attach();
  const auto policy = [&](const std::string& name) {
    submit_command(name);
    const orders::Order order = next_order(dispatcher);
    report(order, exited(0));
    return order.policy;
  };
  EXPECT_TRUE(policy("a").yields);
  owner_says({.dedicated = true, .cgroup = "/tasks"});
  EXPECT_EQ(policy("b"), (orders::NodePolicy{.cgroup = "/tasks"}));
  owner_says({});
  describe_node("<node name='n1' dedicated='true'/>");
  EXPECT_FALSE(policy("c").yields);
}

TEST_F(OwnedNode, RequestsBecomeLimitsOnlyIfTheSiteSaysSo) {
  describe_node("<node name='n1' memory='1GiB'/>");
  Attached& dispatcher = attach();
  const auto limit = [&](const std::string& name, const std::string& fields) {
    submit_command(name, fields);
    const orders::Order order = next_order(dispatcher);
    report(order, exited(0));
    return order.execution.memory_limit;
  };
  EXPECT_FALSE(limit("a", "memory='50MiB'"));
  execution().enforce_requests(true);
  EXPECT_EQ(limit("b", "memory='50MiB'"), mebibytes(50));
  EXPECT_EQ(limit("c", "memory='50MiB' memory-limit='90MiB'"), mebibytes(50));
  EXPECT_FALSE(limit("d", ""));
}

TEST_F(OwnedNode, TakesNothingUntilItIsResumed) {
  owner_says({.pause = reports::Pause{.since = time_.utc()}});
  const Attached& dispatcher = attach();
  submit_command("a");
  time_.run_for(5min);
  EXPECT_THAT(dispatcher.received.orders, IsEmpty());
  EXPECT_EQ(planning().schedule()->plan.unplaced.at(0).reasons.at(0).subject, "paused");
  owner_says({});
  EXPECT_LT(wait_for_order(dispatcher), 2s);
}

TEST_F(OwnedNode, IsPlannedFromTheEndOfAPauseThatHasOne) {
  const Timestamp until = time_.utc() + 5min;
  owner_says({.pause = reports::Pause{.since = time_.utc(), .until = until}});
  const Attached& dispatcher = attach();
  submit_command("a", "estimate='10s'");
  time_.run_for(5s);
  const model::PlanRecord& plan = planning().schedule()->plan;
  EXPECT_NEAR(unix_seconds(plan.origin) + plan.placements.at(0).start, unix_seconds(until), 0.01);
  EXPECT_NEAR(wait_for_order(dispatcher).count(), 295, 1);
}

TEST_F(OwnedNode, MayMoveATaskAnyNumberOfTimes) {
  const queue::JobId id = submit_command("a", "restartable='true'");
  Attached& dispatcher = attach();
  for (int move = 0; move < 10; ++move) {
    report(next_order(dispatcher), {.outcome = Outcome::stopped,
                                    .started = time_.utc(),
                                    .message = std::string(orders::vacated_message)});
  }
  report(next_order(dispatcher), exited(0));
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(OwnedNode, PastItsHoursARestartableTaskThatNoAgentSeesIsStopped) {
  // The test's clock starts at 08:00 UTC.
  describe_node("<node name='n1'><owner hours='07:00-08:05 UTC'/></node>");
  submit_command("a", "estimate='1m' restartable='true'");
  Attached& dispatcher = attach();
  report(next_order(dispatcher), {.started = time_.utc()});
  EXPECT_NEAR(wait_for_order(dispatcher).count(), 300, 3);
  EXPECT_TRUE(next_order(dispatcher).stop);
}

TEST_F(OwnedNode, OffersLessWithinSecondsOfItsOwnerPushingOurTasksAside) {
  report_node("n1", 4);
  submit_command("a", "estimate='1h' cores='4'");
  const orders::Order order = next_order(attach());
  owner_says({.load = {1, 0}});
  for (int second = 1; second <= 400; ++second) {
    time_.run_for(1s);
    report(order, {.started = time_.utc(), .real = Seconds{second}, .cpu = Seconds{4 * second}});
  }
  report_node("n1", 4, 1);
  time_.run_for(1s);
  ASSERT_EQ(offered_cores(), 4);
  time_.run_for(9s);  // the longest until the agent has a whole sample of the owner's load
  owner_says({.load = {1, 1}});
  EXPECT_TRUE(time_.run_until([&] { return offered_cores() == 1; }, 5s));
}

TEST(ClosedPeriods, BeginWithTheOneThatHoldsNow) {
  const Timestamp noon = parse_timestamp("2027-01-15T12:00:00Z");
  const auto closed = closed_periods(model::WeeklyHours::parse("18:00-08:00 UTC"), noon, 24h);
  ASSERT_EQ(closed.size(), 2);
  EXPECT_EQ(closed[0].begin, noon - 4h);
  EXPECT_EQ(closed[0].end, noon + 6h);
  EXPECT_EQ(closed[1].begin, noon + 20h);
  EXPECT_THAT(closed_periods({}, noon, 24h), IsEmpty());
}

}  // namespace
}  // namespace blomers::service
