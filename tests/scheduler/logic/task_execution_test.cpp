// Attempts, dispatchers, the task monitor and waits, with the test in the dispatchers' place.
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

TEST_F(RunningTasks, ACommandWaitsForADispatcherOfItsOwnUser) {
  const queue::JobId id = submit_command("a");
  const Attached& bobs = attach({.user = "bob", .jobs = {id}});
  time_.run_for(1min);
  EXPECT_FALSE(execution().has_dispatcher(id));
  EXPECT_THAT(bobs.received.orders, IsEmpty());

  Attached& anns = attach();
  const orders::Order order = next_order(anns);
  EXPECT_EQ(order.command, "true");
  report(order, exited(0), "bob");
  EXPECT_EQ(outcome_of(id), "unfinished");
  report(order, exited(0));
  EXPECT_EQ(outcome_of(id), "done");
  EXPECT_THAT(anns.received.ended, ElementsAre(order.folder));
}

TEST_F(RunningTasks, ADispatcherThatNamesAJobComesFirst) {
  const queue::JobId id = submit_command("a");
  const Attached& general = attach({.name = "general"});
  EXPECT_EQ(next_order(attach({.name = "own", .jobs = {id}})).job, id);
  EXPECT_THAT(general.received.orders, IsEmpty());
}

TEST_F(RunningTasks, AnAttemptIsOnDiskBeforeItIsOrdered) {
  submit_command("a");
  set_disk_writable(false);
  Attached& dispatcher = attach();
  time_.run_for(1min);
  EXPECT_THAT(dispatcher.received.orders, IsEmpty());
  set_disk_writable(true);
  const orders::Order order = next_order(dispatcher);
  EXPECT_EQ(jobs().journal().open_attempts().at(0).id, order.attempt);
}

TEST_F(RunningTasks, AfterACrashAnAttemptIsRepeatedOnlyToItsOwnSpool) {
  const queue::JobId id = submit_command("a");
  const orders::Order first = next_order(attach());
  EXPECT_FALSE(first.repeated);
  crash_and_restart();
  const Attached& other = attach({.name = "other", .claimant = "desktop"});
  time_.run_for(1min);
  EXPECT_THAT(other.received.orders, IsEmpty());
  const orders::Order again = next_order(attach());
  EXPECT_EQ(again.stem(), first.stem());
  EXPECT_TRUE(again.repeated);
  report(again, exited(0));
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(RunningTasks, TheEndOfAReplacedSessionLeavesTheNewOne) {
  const queue::JobId id = submit_command("a");
  Attached& old = attach();
  next_order(old);
  Attached& fresh = attach();
  execution().detach(old.session);
  EXPECT_TRUE(next_order(fresh).repeated);
  execution().detach(fresh.session);
  EXPECT_FALSE(execution().has_dispatcher(id));
  EXPECT_EQ(execution().attempts().count_of(id), 1);
}

TEST_F(RunningTasks, ARetryWaitsOutItsBackoffAndARepeatedReportCountsOnce) {
  const queue::JobId id = submit_command("a", "retries='1' backoff='30s'");
  Attached& dispatcher = attach();
  const orders::Order first = next_order(dispatcher);
  const Timestamp failed = time_.utc();
  report(first, exited(1));
  const orders::Order second = next_order(dispatcher);
  EXPECT_NEAR((time_.utc() - failed).count(), 30, 0.1);
  EXPECT_EQ(second.earlier_tries, 1);
  report(first, exited(1));
  EXPECT_EQ(outcome_of(id), "unfinished");
  report(second, exited(1));
  EXPECT_EQ(outcome_of(id), "failed");
}

TEST_F(RunningTasks, TheOnlyNodeIsTriedForTwoMinutesBeforeATaskFails) {
  const queue::JobId id = submit_command("a");
  Attached& dispatcher = attach();
  const Instant begun = time_.monotonic();
  while (outcome_of(id) == "unfinished") report(next_order(dispatcher), {.outcome = Outcome::unreachable});
  EXPECT_EQ(outcome_of(id), "failed");
  EXPECT_NEAR((time_.monotonic() - begun).count(), 130, 1);
}

TEST_F(RunningTasks, ARetryLeavesAnUnreachableNodeEvenBeforeTheNextPlan) {
  report_node("n2");
  submit_command("a");
  Attached& dispatcher = attach();
  const orders::Order first = next_order(dispatcher);
  time_.worker_delay = 2s;
  report(first, {.outcome = Outcome::unreachable});
  EXPECT_NE(next_order(dispatcher).nodes, first.nodes);
}

TEST_F(RunningTasks, ANodeThatRefusesAKeyIsNotWaitedFor) {
  const queue::JobId id = submit_command("a");
  Attached& dispatcher = attach();
  const Instant begun = time_.monotonic();
  while (outcome_of(id) == "unfinished")
    report(next_order(dispatcher), {.outcome = Outcome::unreachable, .refused = true});
  EXPECT_EQ(outcome_of(id), "failed");
  EXPECT_LT(time_.monotonic() - begun, 2s);
}

TEST_F(RunningTasks, ACancelledJobIsOverOnceItsTaskHasStopped) {
  const queue::JobId id = submit_command("a");
  Attached& dispatcher = attach();
  next_order(dispatcher);
  std::vector<bool> answers;
  execution().waits().wait({id}, 2min, [&](bool over) { answers.push_back(over); });
  EXPECT_EQ(request(&PersistentQueue::cancel, id), "");
  const orders::Order stop = next_order(dispatcher);
  EXPECT_TRUE(stop.stop);
  EXPECT_THAT(answers, IsEmpty());
  report(stop, {.outcome = Outcome::stopped});
  EXPECT_THAT(answers, ElementsAre(true));
  time_.run_for(5min);
  EXPECT_THAT(answers, ElementsAre(true));
}

TEST_F(RunningTasks, AWaitEndsAtItsTimeout) {
  std::vector<bool> answers;
  execution().waits().wait({submit_command("a")}, 20s, [&](bool over) { answers.push_back(over); });
  time_.run_for(19s);
  EXPECT_THAT(answers, IsEmpty());
  time_.run_for(2s);
  EXPECT_THAT(answers, ElementsAre(false));
}

TEST_F(RunningTasks, ATaskThatOverrunsKeepsItsCoreAndGetsALaterExpectedEnd) {
  const queue::JobId id = submit_command("a", "count='2' estimate='10s'");
  Attached& dispatcher = attach();
  const orders::Order order = next_order(dispatcher);
  time_.run_for(100s);
  EXPECT_THAT(dispatcher.received.orders, IsEmpty());
  EXPECT_GT(queued(id)->runs().at(order.task).end, time_.utc() - 1s);
  const Timestamp ended = time_.utc();
  report(order, exited(0));
  EXPECT_NE(next_order(dispatcher).task, order.task);
  EXPECT_EQ(time_.utc(), ended);
}

TEST_F(RunningTasks, ReportedUseIsNotTakenForOutsideLoad) {
  submit_command("a", "estimate='1h'");
  const orders::Order order = next_order(attach());
  time_.run_for(30s);
  report(order, {.real = 30s, .cpu = 30s});
  time_.run_for(1s);
  report_node("n1", 1, 1.0);
  EXPECT_EQ(parts_->pool.registry().find("n1")->capacity.value().busy_cores, 0);
}

TEST_F(RunningTasks, AMultiNodeTaskIsOurOwnLoadOnAllOfItsNodes) {
  report_node("n2");
  submit_command("a", "nodes='2' estimate='1h'");
  const orders::Order order = next_order(attach());
  report(order, {.started = time_.utc()});
  time_.run_for(1min);
  report_node(order.nodes.at(1), 1, 1.0);
  EXPECT_EQ(parts_->pool.registry().find(order.nodes.at(1))->capacity.value().busy_cores, 0);
}

TEST_F(RunningTasks, ATaskIsLocalOnlyOnItsOwnNode) {
  nodes::NodeRegistry& registry = parts_->pool.registry();
  registry.agent_up(
      "127.0.0.1:7470", "",
      {{"1", "test", "", {"cpu"}}, {.id = "2", .name = "printer", .resources = {"cpu"}, .over_snmp = true}});
  for (const char* name : {"n2.lyon", "n3.lyon", "n3.bern"}) report_node(name);
  const auto runs_locally = [&](const std::string& node, const std::string& host) {
    registry.apply_report("127.0.0.1:7470", node == "test" ? "1" : "2", "cpu",
                          {{"status", "ok"}, {"count", 1}, {"used", 0}}, time_.utc());
    submit("<job name='j'><task name='t' command='true'><needs node='" + node + "'/></task></job>");
    const orders::Order order = next_order(attach({.host = host, .on_scheduler_host = true}));
    report(order, exited(0));
    return order.local;
  };
  EXPECT_TRUE(runs_locally("test", "head"));
  EXPECT_FALSE(runs_locally("printer", "head"));
  EXPECT_TRUE(runs_locally("n1", "N1.lyon"));
  EXPECT_FALSE(runs_locally("n1", "n10"));
  EXPECT_TRUE(runs_locally("n2.lyon", "n2"));
  EXPECT_FALSE(runs_locally("n2.lyon", "n2.bern"));
  EXPECT_TRUE(runs_locally("n3.bern", "n3.bern.example.org"));
  EXPECT_FALSE(runs_locally("n3.bern", "n3"));
}

TEST_F(RunningTasks, AnUrgentJobPreemptsARestartableTask) {
  const queue::JobId slow = submit_command("slow", "estimate='1h' restartable='true'");
  Attached& dispatcher = attach();
  next_order(dispatcher);
  const queue::JobId urgent = submit_command("urgent", "estimate='5s'", "priority='5'");
  const orders::Order stop = next_order(dispatcher);
  EXPECT_TRUE(stop.stop);
  report(stop, {.outcome = Outcome::stopped});
  EXPECT_THAT(jobs().journal().attempts(slow).at(0).status, HasSubstr("to make room for the job"));
  const orders::Order order = next_order(dispatcher);
  EXPECT_EQ(order.job, urgent);
  report(order, exited(0));
  EXPECT_EQ(next_order(dispatcher).job, slow);
}

TEST_F(RunningTasks, ATaskIsMovedOffANodeThatHasSlowed) {
  submit_command("a", "estimate='1h' restartable='true'");
  Attached& dispatcher = attach();
  EXPECT_THAT(next_order(dispatcher).nodes, ElementsAre("n1"));
  report_node("n2");
  report_node("n1", 1, 0.9);
  const orders::Order stop = next_order(dispatcher);
  EXPECT_TRUE(stop.stop);
  report(stop, {.outcome = Outcome::stopped});
  EXPECT_THAT(next_order(dispatcher).nodes, ElementsAre("n2"));
}

}  // namespace
}  // namespace blomers::service
