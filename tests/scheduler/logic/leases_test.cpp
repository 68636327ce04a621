// What becomes of a task, and of its cores, when its dispatcher goes away.
#include "scheduler/alerts/readings.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

using testing::Not;
using testing::SizeIs;

/// Ann's task has been ordered for the only core, and Bob's waits for that.
class Leases : public RunningTasks {
 protected:
  void order_anns_task(const std::string& task = "") {
    job_ = submit_command("a", task);
    order_ = next_order(anns_);
    submit_command("b", "", "", "bob");
    time_.run_for(0.5s);
  }

  std::size_t stuck() { return execution().attempts().of_job_where(job_, &Attempt::is_stuck).size(); }

  Agent& agent_ = start_agent();
  Attached& anns_ = attach_with_lease();
  Attached& bobs_ = attach_with_lease({.user = "bob", .claimant = "2 desktop ssh"});
  queue::JobId job_ = 0;
  orders::Order order_;
};

TEST_F(Leases, WhatASilentDispatcherHasNotStartedIsTakenBackForGood) {
  order_anns_task();
  EXPECT_TRUE(order_.leased);
  anns_.fall_silent();
  EXPECT_THAT(wait_for_order(bobs_).count(), testing::AllOf(testing::Gt(8), testing::Lt(15)));
  EXPECT_TRUE(anns_.hung_up);
  EXPECT_FALSE(ask_permit(agent_, order_));
  EXPECT_FALSE(execution().claim("ann", order_.stem()));
  report(order_, {.outcome = Outcome::stopped});

  const orders::Order bobs = next_order(bobs_);
  start_task(agent_, bobs);
  report(bobs, exited(0), "bob");
  const orders::Order again = next_order(attach_with_lease());
  EXPECT_GT(again.attempt, order_.attempt);
  EXPECT_EQ(again.earlier_tries, 0);
}

TEST_F(Leases, ALeaseLastsAsLongAsItIsRenewedAndAReleasedDispatcherNeedsNone) {
  order_anns_task();
  const Attached& released = attach({.user = "eve"});
  time_.run_for(10min);
  EXPECT_FALSE(anns_.hung_up || released.hung_up);
  EXPECT_THAT(bobs_.received.orders, IsEmpty());
}

TEST_F(Leases, ARunningTaskKeepsItsCoreAndIsConcludedThroughItsAgent) {
  order_anns_task();
  start_task(agent_, order_);
  execution().detach(anns_.session);
  EXPECT_EQ(wait_for_order(bobs_), 10min);
  EXPECT_EQ(stuck(), 0);
  end_task(agent_, order_);
  EXPECT_LT(wait_for_order(bobs_), 2s);
  EXPECT_EQ(outcome_of(job_), "done");
}

TEST_F(Leases, AnEndFreesTheCoreWhileAHungDispatcherStillHasItsLease) {
  order_anns_task();
  start_task(agent_, order_);
  anns_.fall_silent();
  end_task(agent_, order_);
  EXPECT_LT(wait_for_order(bobs_), 2s);
  EXPECT_EQ(outcome_of(job_), "unfinished");
  time_.run_for(15s);
  EXPECT_EQ(outcome_of(job_), "done");
}

TEST_F(Leases, ADispatcherThatIsLateWithItsRenewalGetsNothingNewUntilItSpeaks) {
  order_anns_task("count='9'");
  start_task(agent_, order_);
  anns_.fall_silent();
  time_.run_for(4s);
  end_task(agent_, order_);
  EXPECT_LT(wait_for_order(bobs_), 2s);
  report(next_order(bobs_), exited(0), "bob");
  EXPECT_THAT(anns_.received.orders, IsEmpty());
  execution().renew(anns_.session);
  EXPECT_LT(wait_for_order(anns_), 1s);
}

TEST_F(Leases, APermitThatIsNotReportedYetCannotBeRevoked) {
  order_anns_task();
  ASSERT_TRUE(ask_permit(agent_, order_));
  execution().detach(anns_.session);
  time_.run_for(2s);
  EXPECT_THAT(bobs_.received.orders, IsEmpty());
  EXPECT_EQ(next_order(attach_with_lease()).stem(), order_.stem());
}

TEST_F(Leases, AClaimWinsOverARevocationInFlight) {
  order_anns_task();
  execution().detach(anns_.session);
  time_.run_for(0.05s);
  EXPECT_FALSE(execution().claim("bob", order_.stem()));
  EXPECT_TRUE(execution().claim("ann", order_.stem()));
  EXPECT_EQ(wait_for_order(bobs_), 10min);
  EXPECT_THAT(job_readings(jobs(), execution().attempts(), jobs().now(), {}, {}),
              testing::Contains(testing::Field(&alerts::JobReading::stuck_tasks, 1U)));
  const orders::Order again = next_order(attach_with_lease());
  EXPECT_TRUE(again.repeated && !again.leased);
}

TEST_F(Leases, APreScriptHoldsNoCore) {
  order_anns_task();
  EXPECT_TRUE(execution().claim("ann", order_.stem() + ".pre"));
  execution().detach(anns_.session);
  EXPECT_LT(wait_for_order(bobs_), 2s);
  EXPECT_FALSE(execution().claim("ann", order_.stem() + ".pre"));
}

TEST_F(Leases, WithAReleasedAgentOnlyAClaimStartsATask) {
  execution().agents().detach(agent_.address);
  order_anns_task();
  EXPECT_TRUE(order_.leased && !order_.agent);
  execution().detach(anns_.session);
  EXPECT_LT(wait_for_order(bobs_), 2s);
}

TEST_F(Leases, AfterItsAgentsRestartAnAttemptFreesItsCoreButIsNotMadeAgain) {
  order_anns_task();
  start_task(agent_, order_);
  execution().detach(anns_.session);
  start_agent();
  EXPECT_LT(wait_for_order(bobs_), 15s);
  EXPECT_EQ(stuck(), 1);
  const orders::Order again = next_order(attach_with_lease());
  EXPECT_EQ(again.stem(), order_.stem());
  EXPECT_TRUE(again.started);
}

TEST_F(Leases, ATaskWhoseSupervisorIsKilledKeepsItsCoreUntilItVanishes) {
  order_anns_task();
  start_task(agent_, order_);
  execution().detach(anns_.session);
  agent_says(agent_, order_, Presence::unsupervised, std::nullopt);
  EXPECT_EQ(wait_for_order(bobs_), 10min);
  agent_says(agent_, order_, Presence::gone, std::nullopt);
  EXPECT_LT(wait_for_order(bobs_), 2s);
  EXPECT_EQ(outcome_of(job_), "unfinished");
}

TEST_F(Leases, AnAgentIsBelievedOnlyAboutItsOwnNodeAndTheTasksOwnUser) {
  order_anns_task();
  start_task(agent_, order_);
  execution().detach(anns_.session);
  agent_says(agent_, order_, Presence::gone, orders::TaskReport{.status = exited(0)}, "bob");
  end_task(start_agent("n2"), order_);
  EXPECT_EQ(wait_for_order(bobs_), 10min);
}

TEST_F(Leases, ATaskThatNeedsItsDispatcherFreesItsCoreButIsNotDone) {
  job_ = submit(
      "<job name='a' priority='9'><task name='t' command='true'/><task name='u' after='t' "
      "command='true'/></job>");
  order_ = next_order(anns_);
  start_task(agent_, order_);
  execution().detach(anns_.session);
  const Attached& elsewhere = attach_with_lease({.name = "other", .claimant = "3 desktop ssh"});
  submit_command("b", "", "", "bob");
  end_task(agent_, order_, {.status = exited(0), .needs_dispatcher = true});
  EXPECT_LT(wait_for_order(bobs_), 2s);
  EXPECT_EQ(queued(job_)->done(), 0);
  EXPECT_THAT(elsewhere.received.orders, IsEmpty());

  const orders::Order again = next_order(attach_with_lease());
  EXPECT_TRUE(again.started);
  report(again, exited(0));
  EXPECT_EQ(queued(job_)->done(), 1);
}

TEST_F(Leases, OutputThatWasLeftOnItsNodeIsFetchedByTheNextDispatcherEvenAfterACrash) {
  order_anns_task();
  start_task(agent_, order_);
  execution().detach(anns_.session);
  end_task(agent_, order_, {.status = {.outcome = Outcome::exited, .exit = 0, .remote = true}});
  time_.run_for(2s);
  EXPECT_EQ(outcome_of(job_), "done");
  crash_and_restart();
  Attached& next = attach_with_lease();
  const orders::Order again = next_order(next);
  EXPECT_TRUE(again.started && !again.stop);
  EXPECT_THAT(next.received.ended, IsEmpty());
  report(again, exited(0));
  EXPECT_THAT(jobs().journal().attempts(job_).at(0).status, Not(HasSubstr("remote")));
  EXPECT_THAT(next.received.ended, ElementsAre(order_.folder));
  EXPECT_THAT(jobs().journal().uncollected_attempts(), IsEmpty());
}

TEST_F(Leases, ACancelledTaskIsStoppedThroughItsAgentAndKeepsItsCoreThroughItsGrace) {
  order_anns_task("grace='1m'");
  start_task(agent_, order_);
  execution().detach(anns_.session);
  EXPECT_EQ(request(&PersistentQueue::cancel, job_), "");
  time_.run_for(50s);
  EXPECT_THAT(agent_.stopped, ElementsAre(order_.stem()));
  EXPECT_THAT(bobs_.received.orders, IsEmpty());
  end_task(agent_, order_, {.status = {.outcome = Outcome::stopped}});
  EXPECT_LT(wait_for_order(bobs_), 2s);
  EXPECT_EQ(execution().attempts().count_of(job_), 0);
}

TEST_F(Leases, CancellingFreesWhatNobodyCanSeeAfterItsGraceEvenOverACrash) {
  order_anns_task("grace='1m'");
  ASSERT_TRUE(execution().claim("ann", order_.stem()));
  EXPECT_EQ(request(&PersistentQueue::cancel, job_), "");
  crash_and_restart();
  EXPECT_NEAR(wait_for_order(attach_with_lease({.user = "bob"})).count(), 64, 1.5);
  EXPECT_TRUE(next_order(attach_with_lease()).stop);
}

TEST_F(Leases, UrgentWorkPreemptsATaskThatHasNoDispatcher) {
  order_anns_task("estimate='1h' restartable='true'");
  start_task(agent_, order_);
  execution().detach(anns_.session);
  submit_command("urgent", "estimate='5s'", "priority='5'", "bob");
  time_.run_for(3s);
  EXPECT_THAT(agent_.stopped, ElementsAre(order_.stem()));
}

TEST_F(Leases, AnotherDispatcherOfTheSameSpoolTakesOverFromOneThatHangs) {
  Attached& spare = attach_with_lease({.name = "spare"});
  order_anns_task();
  start_task(agent_, order_);
  EXPECT_THAT(spare.received.orders, IsEmpty());
  anns_.fall_silent();
  EXPECT_LT(wait_for_order(spare), 15s);
  const orders::Order again = next_order(spare);
  EXPECT_EQ(again.stem(), order_.stem());
  EXPECT_TRUE(again.started);
}

TEST_F(Leases, OneOfAnotherSpoolTakesOverWithANewAttempt) {
  Attached& spare = attach_with_lease({.name = "spare", .claimant = "3 desktop ssh"});
  job_ = submit_command("a");
  order_ = next_order(anns_);
  anns_.fall_silent();
  EXPECT_LT(wait_for_order(spare), 15s);
  const orders::Order again = next_order(spare);
  EXPECT_NE(again.stem(), order_.stem());
  EXPECT_TRUE(ask_permit(agent_, again));
}

TEST_F(Leases, AWokenDispatcherIsNotBelievedAboutWhatAnotherHasStarted) {
  Attached& spare = attach_with_lease({.name = "spare"});
  order_anns_task();
  execution().detach(anns_.session);
  ASSERT_TRUE(execution().claim("ann", next_order(spare).stem()));
  report_from(attach_with_lease().session, order_, {.outcome = Outcome::unreachable});
  EXPECT_EQ(wait_for_order(bobs_), 10min);
  EXPECT_THAT(jobs().journal().attempts(job_), SizeIs(1));
}

TEST_F(Leases, ATaskIsNotLostWhileItsAgentSeesItRun) {
  order_anns_task();
  start_task(agent_, order_);
  report(order_, {.outcome = Outcome::lost});
  EXPECT_EQ(wait_for_order(anns_), 10min);
  end_task(agent_, order_);
  time_.run_for(2s);
  EXPECT_EQ(outcome_of(job_), "done");
}

TEST_F(Leases, ALossIsBelievedOnceTheAgentHasLostTheTaskToo) {
  order_anns_task();
  start_task(agent_, order_);
  report(order_, {.outcome = Outcome::lost});
  agent_says(agent_, order_, Presence::unsupervised, std::nullopt);
  report(next_order(anns_), {.outcome = Outcome::lost});
  EXPECT_EQ(queued(job_)->retry_state("t").losses, 1);
}

TEST_F(Leases, NoReleasedDispatcherGetsAnAttemptWhoseRecordItCannotRead) {
  order_anns_task();
  crash_and_restart();
  EXPECT_EQ(wait_for_order(attach()), 10min);
  EXPECT_FALSE(next_order(attach_with_lease({.name = "new"})).leased);
}

TEST_F(Leases, AnAttemptWhoseSpoolWasDeletedIsFollowedAndNeverStarted) {
  order_anns_task();
  ASSERT_TRUE(execution().claim("ann", order_.stem()));
  execution().detach(anns_.session);
  const orders::Order again = next_order(attach_with_lease({.claimant = "9 laptop ssh"}));
  EXPECT_EQ(again.stem(), order_.stem());
  EXPECT_TRUE(again.started);
}

}  // namespace
}  // namespace blomers::service
