// Cancelling single tasks, modifying a queued job, and retrying with a correction, in virtual time.
#include "scheduler/queue/methods/job_changes.hpp"

#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class JobChanges : public RunningTasks {
 protected:
  std::string cancel_tasks(queue::JobId id, const std::vector<std::string>& names) {
    return request(&PersistentQueue::cancel_tasks, id, full_names(*queued(id), names));
  }

  std::string modify(queue::JobId id, const char* params) {
    return request(&PersistentQueue::modify, id, [this, params](model::Job& job) {
      apply_modification(job, parse_json(params), time_.utc());
    });
  }

  /// Runs the job to its end, and gives the commands or values of its tasks, sorted. Those that hold "bad"
  /// fail.
  std::vector<std::string> run_to_end(queue::JobId id) {
    std::vector<std::string> ran;
    while (time_.run_until([&] { return queued(id) == nullptr || !dispatcher_->received.orders.empty(); }) &&
           queued(id) != nullptr) {
      const orders::Order order = next_order(*dispatcher_);
      ran.push_back(order.sweep.empty() ? order.command : order.sweep.front().value);
      report(order, exited(ran.back().find("bad") == std::string::npos ? 0 : 1));
    }
    std::ranges::sort(ran);
    return ran;
  }

  Attached* dispatcher_ = &attach();
};

TEST_F(JobChanges, ACancelledTaskIsStoppedThroughARestartAndNeverRetried) {
  const queue::JobId id = submit_command("a", "count='3' retries='5'");
  const orders::Order running = next_order(*dispatcher_);
  const std::string waiting = running.task == "t[2]" ? "1" : "2";
  EXPECT_EQ(cancel_tasks(id, {running.task, waiting}), "");
  EXPECT_TRUE(next_order(*dispatcher_).stop);
  crash_and_restart();
  dispatcher_ = &attach();
  const orders::Order again = next_order(*dispatcher_);
  EXPECT_TRUE(again.stop);
  EXPECT_EQ(again.task, running.task);
  report(again, {Outcome::stopped});
  EXPECT_EQ(run_to_end(id).size(), 1);
  EXPECT_EQ(outcome_of(id), "cancelled");
  EXPECT_EQ(retry(id), "");
  EXPECT_EQ(run_to_end(id).size(), 2);
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(JobChanges, WhatFollowsATaskCancelledEarlyStillWaitsForTheTasksBeforeIt) {
  const queue::JobId id = submit(R"(<job name="a"><task name="first" command="first"/>
    <task name="middle" after="first" count="2" command="middle"/>
    <task name="last" after="middle" command="last"/><task name="tidy" after-end="middle" command="tidy"/></job>)");
  EXPECT_THROW(full_names(*queued(id), {"middle[2]"}), InputError);
  EXPECT_EQ(cancel_tasks(id, {"middle"}), "");
  EXPECT_FALSE(queued(id)->ready("tidy"));
  EXPECT_THAT(run_to_end(id), ElementsAre("first", "tidy"));
  EXPECT_EQ(jobs().journal().find(id)->end->skipped, 3);
}

TEST_F(JobChanges, AModifiedJobIsPlannedAnewAndStaysSo) {
  const queue::JobId id = submit_command("a", "cores='4' time-limit='1m'", "deadline='+1h'");
  time_.run_for(5s);
  EXPECT_THAT(dispatcher_->received.orders, IsEmpty());
  EXPECT_THAT(modify(id, R"({"set_tasks": {"command": "rm"}})"), HasSubstr("cannot be changed"));
  EXPECT_THAT(modify(id, R"({"set": {"priority": 3}, "set_tasks": {"cores": "many"}})"), HasSubstr("cores"));
  EXPECT_THAT(modify(id, R"({"task": "u", "set_tasks": {"cores": 1}})"), HasSubstr("no task \"u\""));
  EXPECT_EQ(queued(id)->job().priority, 0);
  EXPECT_EQ(
      modify(id,
             R"({"set": {"priority": 7, "deadline": null}, "set_tasks": {"cores": 1, "time-limit": "2h"}})"),
      "");
  EXPECT_EQ(next_order(*dispatcher_).execution.time_limit, 2h);
  crash_and_restart();
  EXPECT_EQ(queued(id)->job().priority, 7);
  EXPECT_EQ(jobs().journal().find(id)->deadline, std::nullopt);
  EXPECT_EQ(queued(id)->running(), 1);
}

TEST_F(JobChanges, TwoModificationsOfALargeJobAtOnceAreBothKept) {
  const queue::JobId id = submit_command("a", "count='500'", "hold='true'");
  const auto first = std::make_shared<Answer>();
  const wire::Call call = call_for(first);
  jobs().modify(
      call, id, [](model::Job& job) { job.priority = 7; }, [call] { call.reply_text("{}"); });
  EXPECT_EQ(modify(id, R"({"set_tasks": {"cores": 3}})"), "");
  EXPECT_EQ(await(first).error, "");
  crash_and_restart();
  EXPECT_EQ(queued(id)->job().priority, 7);
  EXPECT_EQ(queued(id)->job().tasks.front().cores, 3);
}

TEST_F(JobChanges, ALargeJobThatEndsWhileItIsBeingModifiedStaysAsItWas) {
  const queue::JobId id = submit_command("a", "count='500'", "hold='true'");
  time_.worker_delay = 1s;
  const auto modified = std::make_shared<Answer>();
  jobs().modify(
      call_for(modified), id, [](model::Job& job) { job.priority = 7; }, [] {});
  EXPECT_EQ(request(&PersistentQueue::cancel, id), "");
  EXPECT_THAT(await(modified).error, HasSubstr("has ended already"));
  EXPECT_THAT(retry(id, reservation("a", "1m", "class='guaranteed' deadline='+1h'")),
              HasSubstr("only to a new job"));
  EXPECT_EQ(retry(id), "");
  EXPECT_EQ(queued(id)->job().priority, 0);
  EXPECT_EQ(queued(id)->waiting(), 500);
}

TEST_F(JobChanges, AGuaranteeCannotBeWidenedByModifyingIt) {
  const queue::JobId id = submit(reservation("a", "10m", "class='guaranteed' deadline='+1h'"));
  EXPECT_THAT(modify(id, R"({"set": {"deadline": "+1m"}})"), HasSubstr("guarantee rests on it"));
  EXPECT_THAT(modify(id, R"({"set_tasks": {"estimate": "9h"}})"), HasSubstr("guarantee rests on it"));
}

TEST_F(JobChanges, ACorrectedFileRunsOnlyWhatFailedOrChanged) {
  const auto file = [](const std::string& second, const std::string& third, const std::string& memory) {
    return "<job name='a'><task name='kept' command='kept' memory-limit='" + memory +
           "'/><task name='second' command='" + second +
           "'/><task name='follower' after='second' command='follower'/><task name='third' after='kept' "
           "command='" +
           third + "'/></job>";
  };
  const queue::JobId id = submit(file("old", "bad", "1GiB"));
  EXPECT_THAT(run_to_end(id), ElementsAre("bad", "follower", "kept", "old"));
  EXPECT_EQ(retry(id, file("new", "good", "2GiB")), "");
  EXPECT_THAT(run_to_end(id), ElementsAre("follower", "good", "new"));
  EXPECT_EQ(outcome_of(id), "done");
  EXPECT_THAT(retry(id, file("new", "good", "3GiB")), HasSubstr("nothing to retry"));
}

TEST_F(JobChanges, CopiesAreFoundByTheirValuesUnlessTheirIndexMatters) {
  for (const std::string command : {"use $X", "use $X $BLOMERS_INDEX"}) {
    const auto file = [&](const std::string& values) {
      return fmt::format(
          "<job name='a'><task name='t' command='{}'><sweep name='X' values='{}'/></task></job>", command,
          values);
    };
    const queue::JobId id = submit(file("a b bad c gone"));
    run_to_end(id);
    EXPECT_EQ(retry(id, file("a new c b")), "");
    EXPECT_EQ(run_to_end(id), (command == "use $X" ? std::vector<std::string>{"new"}
                                                   : std::vector<std::string>{"b", "c", "new"}));
    EXPECT_EQ(jobs().journal().find(id)->end->done, 4);
  }
}

}  // namespace
}  // namespace blomers::service
