// One user's dispatcher goes away, and the others must not notice.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "core/json.hpp"
#include "tests/system/absence/lab.hpp"
#include "wire/client.hpp"

namespace blomers::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The parameter is the user who goes away, and so the engine.
class Absence : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!Accounts::can_be_made()) GTEST_SKIP() << "several users need root";
    lab_.emplace(Words{
        "--config", settings_.write("scheduler.toml",
                                    "[alerts]\ninterval = '0.1s'\nsilent_for = '0s'\ngroup_wait = '0s'\n")});
  }

  /// Returns once the first of these tasks, which write to "starts", has started.
  std::int64_t start_job(const std::string& tasks) {
    const std::int64_t id = lab_->submit(GetParam(), "job", tasks);
    start_dispatcher();
    EXPECT_TRUE(eventually([&] { return !starts().empty(); })) << dispatchers_.back().errors();
    return id;
  }

  Process& start_dispatcher() {
    return dispatchers_.emplace_back(lab_->dispatching(GetParam(), {"dispatch"}));
  }
  Words starts() const { return lab_->lines(GetParam(), "starts"); }
  Outcome blomers(const Words& words) const { return lab_->blomers(GetParam(), words); }

  void expect_each_to_run_once(std::size_t count) {
    EXPECT_EQ(blomers({"wait", "job", "--timeout", "90s"}).status, 0);
    const Words all = starts();
    EXPECT_EQ(all.size(), count);
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), count);
  }

  ScratchFolder settings_;
  std::optional<Lab> lab_;
  std::list<Process> dispatchers_;
};

INSTANTIATE_TEST_SUITE_P(Real, Absence, testing::Values("ann", "bob"),
                         [](const auto& user) { return user.param == "ann" ? "local" : "ssh"; });

constexpr const char* many_short_tasks =
    R"(<task name="t" count="40"><command>echo $BLOMERS_INDEX >>starts; sleep 0.3</command></task>)";

TEST_P(Absence, AHangUpLeavesThePoolToOthers) {
  start_job(many_short_tasks);
  dispatchers_.back().signal(SIGHUP);
  dispatchers_.back().wait();
  const Outcome other = lab_->use_whole_pool("eve");
  EXPECT_EQ(other.status, 0) << other.errors;
  start_dispatcher();
  expect_each_to_run_once(40);
}

TEST_P(Absence, SoDoesAStoppedDispatcherWhichGoesOnWhenItWakes) {
  start_job(many_short_tasks);
  dispatchers_.back().signal(SIGSTOP);
  const Outcome other = lab_->use_whole_pool("eve");
  EXPECT_EQ(other.status, 0) << other.errors;
  dispatchers_.back().signal(SIGCONT);
  expect_each_to_run_once(40);
}

TEST_P(Absence, AnotherDispatcherTakesOverFromOneThatHangs) {
  start_job(many_short_tasks);
  dispatchers_.back().signal(SIGSTOP);
  start_dispatcher();
  expect_each_to_run_once(40);
}

TEST_P(Absence, ARunningTaskKeepsItsCoresAndEndsWithNoDispatcher) {
  const std::int64_t id = start_job(fmt::format(
      R"(<task name="t" cores="2"><command>echo t >>starts; {}; echo result</command></task>)", await_go));
  dispatchers_.clear();
  lab_->submit("eve", "waiting", R"(<task name="t" nodes="2" cores="2" command="touch ran"/>)");
  const Process eves(lab_->dispatching("eve", {"dispatch"}));
  const auto explanation = [&] { return lab_->blomers("eve", {"explain", "waiting"}).output; };
  ASSERT_TRUE(eventually([&] { return explanation().find("they still run") != std::string::npos; }))
      << explanation();
  EXPECT_THAT(explanation(), Not(HasSubstr("add a node")));
  EXPECT_EQ(lab_->scheduler().job_state("waiting"), "queued");

  lab_->write(GetParam(), "go");
  EXPECT_EQ(lab_->blomers("eve", {"wait", "waiting"}).status, 0);
  EXPECT_EQ(lab_->job(id)["state"], "done");
  EXPECT_EQ(run(lab_->dispatching(GetParam(), {"wait", "--run", "job"})).status, 0);
  start_dispatcher();
  EXPECT_TRUE(eventually([&] { return !lab_->job(id)["attempts"][0].contains("remote"); }));
  EXPECT_EQ(blomers({"logs", "job"}).output, "result\n");
}

TEST_P(Absence, CancellingNeedsNoDispatcher) {
  start_job(fmt::format(
      R"(<task name="t" grace="1m"><command>trap 'echo saved >>starts; exit' TERM; echo t >>starts; {}</command></task>)",
      await_go));
  dispatchers_.clear();
  ASSERT_EQ(blomers({"cancel", "job"}).status, 0);
  EXPECT_EQ(lab_->use_whole_pool("eve").status, 0);
  EXPECT_THAT(starts(), ElementsAre("t", "saved"));
}

TEST_P(Absence, ATaskThatNeedsItsDispatcherIsSeenToBeStuckButHoldsNoCore) {
  start_job(fmt::format(
      R"(<task name="t"><command>echo t >>starts; {}</command><post>echo post >>starts</post></task>)",
      await_go));
  dispatchers_.clear();
  lab_->write(GetParam(), "go");
  EXPECT_EQ(lab_->use_whole_pool("eve").status, 0);
  const std::string stuck = "that only its absent dispatcher";
  EXPECT_TRUE(eventually([&] { return blomers({"alerts"}).output.find(stuck) != std::string::npos; }));
  EXPECT_THAT(blomers({"doctor"}).output, HasSubstr(stuck));
  EXPECT_THAT(blomers({"explain", "job"}).output, HasSubstr(stuck));
  EXPECT_THAT(blomers({"jobs"}).output, HasSubstr("1 stuck"));
  EXPECT_EQ(run(lab_->dispatching(GetParam(), {"wait", "--run", "job"})).status, 0);
  EXPECT_THAT(starts(), ElementsAre("t", "post"));
}

TEST_P(Absence, AQueuedJobWithNoDispatcherHoldsNothingAndSaysHowToGetOne) {
  const auto advice = AllOf(HasSubstr("no dispatcher"), HasSubstr("blomers wait --run 1"),
                            HasSubstr("blomers-dispatch@" + GetParam()));
  EXPECT_THAT(
      blomers({"submit", lab_->write_job(GetParam(), "job",
                                         R"(<task name="t" count="40" estimate="1h" command="true"/>)")})
          .output,
      advice);
  for (const Words& command : {Words{"jobs"}, {"explain", "job"}, {"doctor"}})
    EXPECT_THAT(blomers(command).output, advice);
  EXPECT_EQ(lab_->scheduler().call("schedule.get")["placements"].size(), 40);
  EXPECT_EQ(lab_->use_whole_pool("eve").status, 0);
}

TEST_P(Absence, AfterARestoreTheSpoolKeepsTasksFromRunningAgainAndTheirUserIsTold) {
  lab_->submit(GetParam(), "job",
               R"(<task name="t" count="10"><command>echo $BLOMERS_INDEX >>starts</command></task>)");
  lab_->back_up();
  ASSERT_EQ(run(lab_->dispatching(GetParam(), {"wait", "--run", "job"})).status, 0);
  lab_->submit(GetParam(), "later", R"(<task name="t" estimate="1h"/>)");
  Process waiter(lab_->command_line(GetParam(), {"wait", "later"}));
  waiter.await_log("tasks done");
  waiter.signal(SIGSTOP);
  lab_->restore();
  lab_->scheduler().start();
  lab_->submit("eve", "same-id", R"(<task name="t" estimate="0.1s"/>)");
  waiter.signal(SIGCONT);
  EXPECT_EQ(waiter.wait(), 1);
  EXPECT_THAT(waiter.errors(), HasSubstr("no longer has these jobs"));

  EXPECT_THAT(blomers({"jobs"}).output, HasSubstr("restored from a backup"));
  const Outcome again = run(lab_->dispatching(GetParam(), {"wait", "--run", "job"}));
  EXPECT_EQ(again.status, 0);
  EXPECT_EQ(starts().size(), 10);
}

TEST(AgentTasks, ASchedulerSeesAndStopsOnlyItsOwnAndASupervisorSpeaksOnlyForItsUser) {
  const RunningAgent agent("n1");
  Words seen;
  Words stopped;
  wire::Methods methods;
  methods.add("tasks.changed", wire::Role::reader, "tasks", [&](const wire::Call& call) {
    for (const Json& task : call.params().at("tasks")) seen.push_back(task.at("state"));
    call.reply(Json::object());
  });
  methods.add("tasks.stop", wire::Role::reader, "attempt",
              [&](const wire::Call& call) { stopped.push_back(call.params().at("attempt")); });
  wire::Client scheduler(agent.address(), &methods);
  wire::Client other(agent.address(), &methods);
  std::optional<wire::Client> supervisor(std::in_place, agent.socket(), &methods);
  const Json watched = scheduler.call("tasks.watch", {{"key", "ours"}});
  EXPECT_EQ(watched["socket"], agent.socket());

  const std::string user = wire::user_name(::geteuid());
  const auto wish = [&](const char* attempt, const std::string& as) {
    return Json{{"attempt", attempt}, {"epoch", watched["epoch"]}, {"user", as}};
  };
  const Json starting{{"starting", Json::array({wish("1-a/1", user), wish("1-a/2", "someone-else")})}};
  EXPECT_THROW(other.call("tasks.report", starting), wire::RpcError);
  EXPECT_EQ(supervisor->call("tasks.report", starting)["permitted"], Json::array({"1-a/1"}));
  Json report{{"attempt", "1-a/1"}, {"epoch", watched["epoch"]}, {"outcome", "running"}};
  supervisor->call("tasks.report", {{"tasks", Json::array({report})}});
  report["message"] = std::string(9000, 'x');
  EXPECT_THROW(supervisor->call("tasks.report", {{"tasks", Json::array({report})}}), InputError);

  const Json task{{"user", user}, {"attempt", "1-a/1"}};
  EXPECT_THROW(other.call("tasks.stop", task), wire::RpcError);
  other.call("tasks.watch", {{"key", "theirs"}});
  EXPECT_THROW(other.call("tasks.stop", task), wire::RpcError);
  EXPECT_TRUE(seen.empty());
  scheduler.call("tasks.stop", task);
  EXPECT_TRUE(supervisor->wait_until([&] { return !stopped.empty(); }, patience));
  supervisor.reset();
  EXPECT_TRUE(scheduler.wait_until([&] { return seen.size() == 2; }, patience));
  EXPECT_THAT(seen, ElementsAre("running", "unsupervised"));
}

}  // namespace
}  // namespace blomers::test
