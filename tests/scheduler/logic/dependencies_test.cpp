// Jobs that wait for other jobs, in virtual time.
#include "scheduler/queue/methods/dependency_findings.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class JobDependencies : public RunningTasks {
 protected:
  JobDependencies() { report_node("n1", 8); }

  queue::JobId submit_after(const std::string& name, const std::string& after, const std::string& task = "",
                            const std::string& job = "") {
    return submit("<job name='" + name + "' " + job + ">" + after + "<task name='t' estimate='10s' " + task +
                  " command='true'/></job>");
  }

  /// Takes the orders that come within a few seconds, each as "JOB:TASK".
  std::vector<std::string> started() {
    time_.run_for(3s);
    std::vector<std::string> names;
    while (!dispatcher_->received.orders.empty()) {
      const orders::Order order = next_order(*dispatcher_);
      const std::string name = jobs().journal().find(order.job).value().name + ':' + order.task;
      if (orders_.insert_or_assign(name, order).second) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

  void end(const std::string& name, int status) { report(orders_.extract(name).mapped(), exited(status)); }

  void restart() {
    crash_and_restart();
    report_node("n1", 8);
    dispatcher_ = &attach();
  }

  std::optional<double> planned_start(queue::JobId id) {
    time_.run_for(0.1s);
    return planning().schedule()->planned(id)->start;
  }

  std::string findings_on(queue::JobId id) {
    explain::Explanation explanation;
    DependencyFindings(jobs(), jobs().journal().find(id).value()).add_to(explanation);
    return explain::to_text(explanation);
  }

  Attached* dispatcher_ = &attach();
  std::map<std::string, orders::Order> orders_;
};

TEST_F(JobDependencies, RunOnSuccessFailureOrEither) {
  for (const int status : {0, 1}) {
    const queue::JobId first = submit_after("a", "");
    const queue::JobId on_success = submit_after("s", "<after job='a'/>");
    const queue::JobId on_failure = submit_after("f", "<after job='a' on='failure'/>");
    submit_after("e", "<after job='" + std::to_string(first) + "' on='end'/>");
    EXPECT_THAT(started(), ElementsAre("a:t"));
    end("a:t", status);
    EXPECT_THAT(started(), ElementsAre("e:t", status == 0 ? "s:t" : "f:t"));
    EXPECT_EQ(outcome_of(status == 0 ? on_failure : on_success), "cancelled");
    EXPECT_THAT(findings_on(status == 0 ? on_failure : on_success),
                HasSubstr("\"a\", which ended otherwise"));
    end("e:t", 0);
    end(status == 0 ? "s:t" : "f:t", 0);
  }
}

TEST_F(JobDependencies, AFailureCancelsAWholeChainAndARetryResumesIt) {
  const queue::JobId a = submit_after("a", "");
  const queue::JobId b = submit_after("b", "<after job='a'/>");
  const queue::JobId c = submit_after("c", "<after job='b'/>");
  EXPECT_THAT(started(), ElementsAre("a:t"));
  end("a:t", 1);
  EXPECT_THAT(started(), IsEmpty());
  EXPECT_EQ(outcome_of(c), "cancelled");
  EXPECT_THAT(retry(b), HasSubstr("retry that job first"));
  for (const queue::JobId id : {a, b, c}) EXPECT_EQ(retry(id), "");
  for (const char* task : {"a:t", "b:t", "c:t"}) {
    ASSERT_THAT(started(), ElementsAre(task));
    end(task, 0);
  }
  EXPECT_EQ(outcome_of(c), "done");
}

TEST_F(JobDependencies, ThePlanPutsAnUrgentJobAfterTheOneThatItWaitsFor) {
  submit_after("a", "");
  const queue::JobId b = submit_after("b", "<after job='a'/>", "", "priority='9'");
  const queue::JobId c = submit_after("c", "<after job='b'/>", "", "priority='99'");
  EXPECT_NEAR(planned_start(b).value(), 10, 0.5);
  EXPECT_NEAR(planned_start(c).value(), 20, 0.5);
  const queue::Schedule& schedule = *planning().schedule();
  const std::string text =
      explain::to_text(explain::explain_job(schedule.jobs, schedule.pool, schedule.plan, {b, "b"}));
  EXPECT_THAT(text, HasSubstr("the work of other jobs"));
  EXPECT_THAT(text, testing::Not(HasSubstr("higher priority")));
}

TEST_F(JobDependencies, NothingIsPromisedBehindAHeldJobNorBehindOneThatFitsNowhere) {
  const queue::JobId a = submit_after("a", "", "", "hold='true'");
  const queue::JobId b = submit_after("b", "<after job='a'/>", "cores='8'");
  submit_after("huge", "", "cores='64'");
  const queue::JobId c = submit_after("c", "<after job='huge'/>");
  submit_after("other", "");
  EXPECT_THAT(started(), ElementsAre("other:t"));
  EXPECT_EQ(planned_start(b), std::nullopt);
  EXPECT_THAT(findings_on(b), HasSubstr("which is held"));
  EXPECT_EQ(planning().schedule()->planned(c)->unplaced, 1);
  restart();
  EXPECT_THAT(started(), IsEmpty());
  EXPECT_EQ(request(&PersistentQueue::hold, a, false), "");
  EXPECT_THAT(started(), ElementsAre("a:t"));
  EXPECT_NE(planned_start(b), std::nullopt);
}

TEST_F(JobDependencies, CopyByCopyGoesByIndexAndSurvivesARestart) {
  submit_after("a", "", "indices='2-6:2'");
  const queue::JobId b = submit_after("b", "<after job='a' each='true'/>", "indices='2,4,6,7'");
  EXPECT_THAT(started(), ElementsAre("a:t[2]", "a:t[4]", "a:t[6]"));
  end("a:t[4]", 0);
  EXPECT_THAT(started(), ElementsAre("b:t[4]"));
  end("a:t[2]", 1);
  restart();
  EXPECT_THAT(started(), IsEmpty());
  EXPECT_EQ(queued(b)->state_of("t[2]"), queue::TaskState::cancelled);
  end("a:t[6]", 0);
  // The copy with no counterpart waited for the whole job, which has failed.
  EXPECT_THAT(started(), ElementsAre("b:t[6]"));
  end("b:t[4]", 0);
  end("b:t[6]", 0);
  EXPECT_EQ(outcome_of(b), "cancelled");
  EXPECT_EQ(jobs().journal().find(b)->end->done, 2);
}

TEST_F(JobDependencies, WaitForAStartForOneCopyOrForAnyOne) {
  const queue::JobId a = submit_after("a", "", "count='2'", "hold='true'");
  submit_after("never", "", "", "hold='true'");
  submit_after("started", "<after job='a' on='start'/>");
  submit_after("copy", "<after job='a' task='t[1]'/>");
  submit_after("any", "<after job='never'/><after job='a'/>", "", "after-any='true'");
  EXPECT_THAT(started(), IsEmpty());
  request(&PersistentQueue::hold, a, false);
  EXPECT_THAT(started(), ElementsAre("a:t[0]", "a:t[1]", "started:t"));
  end("a:t[1]", 0);
  EXPECT_THAT(started(), ElementsAre("copy:t"));
  end("a:t[0]", 0);
  EXPECT_THAT(started(), ElementsAre("any:t"));
}

TEST_F(JobDependencies, SingletonsRunOneAtATimeEvenIfOneBetweenIsCancelled) {
  submit_after("same", "", "", "singleton='true'");
  const queue::JobId second = submit_after("same", "", "", "singleton='true'");
  const queue::JobId third = submit_after("same", "", "", "singleton='true'");
  EXPECT_THAT(started(), ElementsAre("same:t"));
  request(&PersistentQueue::cancel, second);
  time_.run_for(30s);
  EXPECT_EQ(queued(third)->running(), 0);
  end("same:t", 1);
  EXPECT_THAT(started(), ElementsAre("same:t"));
  EXPECT_EQ(orders_.at("same:t").job, third);
}

TEST_F(JobDependencies, ACancelledJobHasEndedOnlyOnceItsCommandsHaveStopped) {
  const queue::JobId a = submit_after("a", "");
  submit_after("tidy", "<after job='a' on='end'/>");
  EXPECT_THAT(started(), ElementsAre("a:t"));
  request(&PersistentQueue::cancel, a);
  EXPECT_THAT(started(), IsEmpty());
  report(orders_.at("a:t"), {Outcome::stopped});
  EXPECT_THAT(started(), ElementsAre("tidy:t"));
}

TEST_F(JobDependencies, PruningKeepsAJobThatAnotherWaitsFor) {
  const queue::JobId a = submit_after("a", "");
  submit_after("slow", "");
  const queue::JobId b = submit_after("b", "<after job='a' on='failure'/><after job='slow'/>");
  started();
  end("a:t", 1);
  jobs().prune(time_.utc() + 1h);
  time_.run_for(1s);
  EXPECT_EQ(outcome_of(a), "failed");
  restart();
  started();
  end("slow:t", 0);
  EXPECT_THAT(started(), ElementsAre("b:t"));
  end("b:t", 0);
  jobs().prune(time_.utc() + 1h);
  time_.run_for(1s);
  EXPECT_FALSE(jobs().journal().find(a) || jobs().journal().find(b));
}

TEST_F(JobDependencies, AGuaranteeAllowsForTheJobThatIsWaitedFor) {
  submit(reservation("long", "1h"));
  submit(reservation("held", "1s", "hold='true'"));
  const auto refusal = [this](const std::string& other, const std::string& deadline) {
    return await(start_submit("<job name='b' class='guaranteed' deadline='" + deadline + "'><after job='" +
                              other + "'/><task name='t' estimate='1m'/></job>"))
        .error;
  };
  EXPECT_THAT(refusal("long", "+30m"), HasSubstr("cannot keep such a deadline"));
  EXPECT_THAT(refusal("held", "+2h"), HasSubstr("cannot be guaranteed"));
  EXPECT_EQ(refusal("long", "+2h"), "");
}

TEST_F(JobDependencies, AnUnknownJobOrTaskIsRefusedAndNothingIsQueued) {
  submit_after("a", "");
  const auto refusal = [this](const std::string& after) {
    return await(start_submit("<jobs>" + reservation("first", "1s") + "<job name='b'>" + after +
                              "<task name='t'/></job></jobs>"))
        .error;
  };
  EXPECT_THAT(refusal("<after job='99'/>"), HasSubstr("waits for the job 99, which is not known"));
  EXPECT_THAT(refusal("<after job='b'/>"), HasSubstr("which is not known"));
  EXPECT_THAT(refusal("<after job='a' task='t[3]'/>"), HasSubstr("has no task \"t[3]\""));
  EXPECT_EQ(jobs().queue().jobs().size(), 1);
  EXPECT_EQ(refusal("<after job='first'/>"), "");
}

}  // namespace
}  // namespace blomers::service
