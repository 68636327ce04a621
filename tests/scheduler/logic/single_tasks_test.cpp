// Holding and retrying single tasks, and a job's promised end, in virtual time.
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class SingleTasks : public RunningTasks {
 protected:
  using Names = std::vector<std::string>;

  queue::JobId submit_film(const std::string& more = "") {
    report_node("n1", 4);
    return submit(R"(<job name="film"><task name="render" count="2" estimate="1m" command="render"/>
      <task name="encode" after="render" estimate="1m" command="encode"/>)" +
                  more + "</job>");
  }

  std::string hold(queue::JobId id, const Names& names, bool held = true) {
    return request(&PersistentQueue::hold_tasks, id, names, held);
  }

  std::string retry_tasks(queue::JobId id, const Names& names) {
    try {
      return request(&PersistentQueue::retry_tasks, id, names);
    } catch (const InputError& error) {
      return error.what();
    }
  }

  /// Ends every task that is ordered, but for "slow", and gives their names, sorted.
  Names run_all(const Names& failing = {}) {
    Names ran;
    while (wait_for_order(*dispatcher_) < 1min) {
      const orders::Order order = next_order(*dispatcher_);
      if (order.task == "slow") continue;
      ran.push_back(order.task);
      report(order, exited(static_cast<int>(std::ranges::count(failing, order.task))));
    }
    std::ranges::sort(ran);
    return ran;
  }

  void restart() {
    crash_and_restart();
    report_node("n1", 4);
    dispatcher_ = &attach();
  }

  Attached* dispatcher_ = nullptr;
};

TEST_F(SingleTasks, AHeldCopyAndWhatWaitsForItStayOutOfThePlanThroughARestart) {
  const queue::JobId id = submit_film();
  EXPECT_EQ(hold(id, {"render[1]"}), "");
  restart();
  EXPECT_THAT(run_all(), ElementsAre("render[0]"));
  EXPECT_THAT(planning().schedule()->by_start, IsEmpty());
  EXPECT_THAT(queued(id)->effective_holds(), ElementsAre("render[1]"));
  EXPECT_EQ(hold(id, {"encode"}), "");
  EXPECT_EQ(hold(id, {"render"}, false), "");
  EXPECT_THAT(run_all(), ElementsAre("render[1]"));
  EXPECT_EQ(hold(id, {"encode"}, false), "");
  EXPECT_THAT(run_all(), ElementsAre("encode"));
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(SingleTasks, OneCopyOfAHeldTaskCannotBeReleased) {
  const queue::JobId id = submit_film();
  EXPECT_EQ(hold(id, {"render"}), "");
  EXPECT_THAT(hold(id, {"render[0]"}, false), HasSubstr("every copy of \"render\" is held"));
  EXPECT_TRUE(queued(id)->is_held("render[0]"));
}

TEST_F(SingleTasks, AFailedCopyRunsAgainWhileItsJobGoesOn) {
  dispatcher_ = &attach();
  const queue::JobId id = submit_film(R"(<task name="slow" estimate="9h" command="slow"/>)");
  EXPECT_THAT(retry_tasks(id, {}), HasSubstr("none of its tasks has failed"));
  run_all({"render[0]", "render[1]"});
  EXPECT_EQ(queued(id)->state_of("encode"), queue::TaskState::skipped);
  EXPECT_THAT(retry_tasks(id, {"encode"}), HasSubstr("only a task that has failed"));
  EXPECT_EQ(retry_tasks(id, {"render[1]"}), "");
  EXPECT_THAT(run_all(), ElementsAre("render[1]"));
  EXPECT_EQ(queued(id)->state_of("encode"), queue::TaskState::skipped);
  EXPECT_EQ(retry_tasks(id, {}), "");
  restart();
  EXPECT_THAT(run_all(), ElementsAre("encode", "render[0]"));
  EXPECT_EQ(std::tuple(queued(id)->done(), queued(id)->failed(), queued(id)->skipped()), std::tuple(3, 0, 0));
  EXPECT_FALSE(queued(id)->has_fatal_failure());
}

TEST_F(SingleTasks, OnlyTheNamedTaskOfAnEndedJobRunsAgain) {
  dispatcher_ = &attach();
  const queue::JobId id = submit_film();
  run_all({"render[0]", "render[1]"});
  EXPECT_EQ(retry_tasks(id, {"render[0]"}), "");
  EXPECT_THAT(run_all(), ElementsAre("render[0]"));
  EXPECT_EQ(outcome_of(id), "failed");
  EXPECT_EQ(retry_tasks(id, {"render"}), "");
  EXPECT_THAT(run_all(), ElementsAre("encode", "render[1]"));
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(SingleTasks, ATaskIsNotRetriedBehindOneThatHasRunSince) {
  dispatcher_ = &attach();
  const queue::JobId id = submit_film(R"(<task name="tidy" after-end="render" command="tidy"/>)");
  run_all({"render[0]"});
  EXPECT_THAT(retry_tasks(id, {"render[0]"}), HasSubstr("\"tidy\" has started since"));
  EXPECT_EQ(outcome_of(id), "failed");
}

TEST_F(SingleTasks, TheFirstExpectedEndIsKeptWhateverHappens) {
  const queue::JobId id = submit_film();
  time_.run_for(10min);
  EXPECT_FALSE(jobs().promised_end(id)) << "it has no dispatcher yet";
  dispatcher_ = &attach();
  const orders::Order first = next_order(*dispatcher_);
  time_.run_for(1s);
  const db::PromisedEnd promised = jobs().promised_end(id).value();
  EXPECT_NEAR((promised.expected - promised.made).count(), 120, 60);
  time_.run_for(10min);
  report(first, exited(0));
  restart();
  run_all();
  EXPECT_EQ(outcome_of(id), "done");
  EXPECT_NEAR((jobs().promised_end(id).value().cautious - promised.cautious).count(), 0, 1e-3);
  EXPECT_GT(time_.utc(), promised.cautious);
}

}  // namespace
}  // namespace blomers::service
