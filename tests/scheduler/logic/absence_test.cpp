// The plan and its explanations, for jobs that have no dispatcher or are being stopped.
#include "scheduler/queue/methods/dispatcher_findings.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

using testing::Not;

class Absence : public RunningTasks {
 protected:
  /// In seconds from now.
  double expected_end(queue::JobId id) {
    time_.run_for(0.1s);
    const queue::Schedule& schedule = *planning().schedule();
    return (schedule.plan.origin - time_.utc()).count() + schedule.planned(id)->end.value();
  }

  std::string explain(queue::JobId id) {
    time_.run_for(1s);
    const queue::Schedule& schedule = *planning().schedule();
    explain::Explanation explanation =
        explain::explain_job(schedule.jobs, schedule.pool, schedule.plan, queued(id)->job().key());
    DispatcherFindings(jobs(), execution().attempts(), id, true).add_to(explanation);
    return explain::to_text(explanation);
  }
};

TEST_F(Absence, AJobWithNoDispatcherIsPlannedInTheRoomThatOthersLeave) {
  report_node("n2", 8);
  const queue::JobId absent = submit_command("absent", "count='18' estimate='100s'", "priority='9'");
  EXPECT_NEAR(expected_end(absent), 200, 1);
  const Attached& bobs = attach({.user = "bob"});
  const queue::JobId present = submit_command("present", "count='9' estimate='4s'", "", "bob");
  EXPECT_NEAR(expected_end(present), 4, 1);
  EXPECT_EQ(bobs.received.orders.size(), 9);
  submit_command("next", "count='9' estimate='6s'", "", "bob");
  EXPECT_NEAR(expected_end(absent), 210, 1);
  EXPECT_EQ(planning().schedule()->plan.placements.size(), 36);
  EXPECT_THAT(explain(absent), testing::AllOf(HasSubstr("has no dispatcher"), HasSubstr("wait --run 1"),
                                              Not(HasSubstr("add a node"))));
}

TEST_F(Absence, TheOthersMoveUpWhenADispatcherLeaves) {
  Attached& anns = attach_with_lease();
  submit_command("first", "count='5' estimate='100s'", "priority='9'");
  next_order(anns);
  attach({.user = "bob"});
  const queue::JobId second = submit_command("second", "estimate='4s'", "", "bob");
  EXPECT_NEAR(expected_end(second), 504, 1);
  execution().detach(anns.session);
  EXPECT_NEAR(expected_end(second), 4, 1);
}

TEST_F(Absence, AGuaranteeLendsItsRoomButIsNotPromisedTwice) {
  attach({.user = "bob"});
  const queue::JobId guaranteed =
      submit_command("g", "estimate='100s'", "class='guaranteed' deadline='+150s'");
  const queue::JobId other = submit_command("other", "count='50' estimate='10s'", "", "bob");
  EXPECT_NEAR(expected_end(other), 500, 1);
  EXPECT_THAT(
      await(start_submit(reservation("rival", "100s", "class='guaranteed' deadline='+150s'"), "eve")).error,
      HasSubstr("cannot keep"));
  attach();
  EXPECT_NEAR(expected_end(guaranteed), 110, 1);
}

TEST_F(Absence, AReservationWaitsWithItsJobsCommands) {
  const queue::JobId id = submit(
      "<job name='mixed'><task name='r' estimate='1h'/><task name='t' after='r' command='true'/></job>");
  time_.run_for(1min);
  EXPECT_EQ(queued(id)->running(), 0);
  attach();
  time_.run_for(1s);
  EXPECT_EQ(queued(id)->running(), 1);
}

TEST_F(Absence, NoNodeIsAskedForWhereAnAbsentDispatchersTasksHoldTheCores) {
  Attached& anns = attach();
  submit_command("a", "estimate='1h'");
  next_order(anns);
  attach({.user = "bob"});
  const queue::JobId waiting = submit_command("b", "", "", "bob");
  EXPECT_THAT(explain(waiting), HasSubstr("add a node"));
  execution().detach(anns.session);
  EXPECT_THAT(explain(waiting),
              testing::AllOf(HasSubstr("have lost their dispatcher"), Not(HasSubstr("add a node"))));
  EXPECT_THAT(explain(1), HasSubstr("only its absent dispatcher can finish"));
}

TEST_F(Absence, AnAttemptThatWaitsInItsEngineSaysWhy) {
  const queue::JobId id = submit_command("a");
  report(next_order(attach()), {.message = "it waits in Slurm: Resources"});
  EXPECT_THAT(explain(id), HasSubstr("not started, such as t on node n1: it waits in Slurm: Resources"));
}

TEST_F(Absence, ACancelledTaskKeepsItsGpuAndThePlanGoesAroundIt) {
  report_node("n1", 4);
  parts_->pool.set_file(std::make_shared<const model::PoolFile>(
      model::PoolFile{.nodes = {{.name = "n1", .resources = {{"gpu", 1}}}}}));
  const std::string job =
      "<job name='train'><task name='t' estimate='1h' grace='30s' command='true'><needs "
      "resource='gpu'/></task></job>";
  Attached& dispatcher = attach();
  const queue::JobId first = submit(job);
  next_order(dispatcher);
  EXPECT_EQ(request(&PersistentQueue::cancel, first), "");
  const orders::Order stop = next_order(dispatcher);
  const queue::JobId second = submit(job);
  EXPECT_NEAR(expected_end(second), 3630, 1);
  time_.run_for(25s);
  EXPECT_THAT(dispatcher.received.orders, IsEmpty());
  report(stop, {.outcome = Outcome::stopped});
  EXPECT_LT(wait_for_order(dispatcher), 1s);
}

}  // namespace
}  // namespace blomers::service
