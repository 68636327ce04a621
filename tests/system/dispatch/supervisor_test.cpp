// The node's side of leases, records and supervision, with a scheduler and an agent that follow a script.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "core/json.hpp"
#include "tests/system/dispatch/scripted_peers.hpp"

namespace blomers::test {
namespace {

using Ending = orders::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Scripted : public testing::TestWithParam<std::string> {
 protected:
  Scripted() {
    pool_.write_job("");  // tasks that wait for "go" also end when this goes
    peers_.start_dispatcher();
  }

  /// Gives an order for a task that waits for "go", and returns when it runs.
  orders::Order start_waiting_task(std::int64_t attempt, const std::string& then = "true") {
    const std::size_t before = pool_.lines("starts").size();
    orders::Order order =
        peers_.order_for(attempt, fmt::format("echo $PPID >>starts; {}; {}", await_go, then));
    peers_.give(order);
    EXPECT_TRUE(peers_.until([&] { return pool_.lines("starts").size() > before; }));
    return order;
  }

  static orders::Order repeated(orders::Order order) {
    order.repeated = true;
    return order;
  }

  TestPool pool_{GetParam()};
  ScriptedPeers peers_{pool_};
};

const auto by_engine = [](const auto& engine) { return engine.param; };

using Fencing = Scripted;
INSTANTIATE_TEST_SUITE_P(Real, Fencing, testing::ValuesIn(all_engines), by_engine);

TEST_P(Fencing, NeverStartsWhatWasTakenBack) {
  peers_.grants_permits = peers_.grants_claims = false;
  orders::Order order = peers_.order_for(1, "touch ran");
  peers_.give(order);
  EXPECT_EQ(peers_.end_of(order).outcome, Ending::stopped);
  order.attempt = 2;
  order.execution.pre = "touch ran";
  peers_.give(order);
  EXPECT_EQ(peers_.end_of(order).outcome, Ending::stopped);
  EXPECT_THAT(peers_.claims, ElementsAre("1-abc/1", "1-abc/2.pre"));
  EXPECT_FALSE(std::filesystem::exists(pool_.folder() / "ran"));
}

TEST_P(Fencing, RunsOnAClaimWhenThereIsNoAgent) {
  peers_.stop_agent();
  const orders::Order order = peers_.order_for(std::int64_t{1} << 53, "echo hello");
  peers_.give(order);
  EXPECT_TRUE(peers_.end_of(order).succeeded());
  EXPECT_THAT(peers_.claims, ElementsAre(order.stem()));
  EXPECT_EQ(pool_.folder().read("state/blomers/tasks/1-abc/9007199254740992.out"), "hello\n");
}

TEST_P(Fencing, TakesNoOldRecordForAnotherTaskOfTheSameNumber) {
  orders::Order order = peers_.order_for(1, "echo old; echo old >>ran");
  peers_.give(order);
  ASSERT_TRUE(peers_.end_of(order).succeeded());
  peers_.start_dispatcher();
  order.task = "other";
  order.command = "echo new; echo new >>ran";
  peers_.give(order);
  ASSERT_TRUE(peers_.end_of(order).succeeded());
  EXPECT_THAT(pool_.lines("ran"), ElementsAre("old", "new"));
  EXPECT_EQ(pool_.folder().read("state/blomers/tasks/1-abc/1.out"), "new\n");
}

TEST_P(Fencing, SaysUnknownOfAnEndedAttemptWhoseRecordWasDeleted) {
  const orders::Order order = peers_.order_for(1, "echo t >>ran");
  peers_.give(order);
  ASSERT_TRUE(peers_.end_of(order).succeeded());
  peers_.start_dispatcher();
  std::filesystem::remove_all(pool_.node_spool() / order.folder);
  peers_.give(repeated(order));
  const orders::Status status = peers_.end_of(order);
  EXPECT_EQ(status.outcome, Ending::unknown);
  EXPECT_THAT(status.message, HasSubstr("deleted"));
  EXPECT_THAT(pool_.lines("ran"), ElementsAre("t"));
}

/// The engines whose nodes have one supervisor for all tasks.
using OneSupervisor = Scripted;
INSTANTIATE_TEST_SUITE_P(Real, OneSupervisor, testing::Values("local", "ssh"), by_engine);

TEST_P(OneSupervisor, TellsTheAgentOfAnEndWithNoDispatcherAndALaterOneFetchesTheOutput) {
  orders::Order order = start_waiting_task(1, "echo result; exit 3");
  ASSERT_TRUE(peers_.until([&] { return peers_.agent_reports.contains(order.stem()); }));
  EXPECT_GT(peers_.agent_reports[order.stem()].pid, 0);
  peers_.kill_dispatcher();
  pool_.folder().write("go", "");
  ASSERT_TRUE(peers_.until([&] { return peers_.agent_reports[order.stem()].status.ended(); }));
  const orders::TaskReport report = peers_.agent_reports[order.stem()];
  EXPECT_EQ(report.status.exit, 3);
  EXPECT_EQ(report.epoch, "epoch-1");
  EXPECT_EQ(report.status.remote, GetParam() == "ssh");
  EXPECT_FALSE(report.needs_dispatcher);

  peers_.start_dispatcher();
  order.started = true;
  peers_.give(order);
  EXPECT_FALSE(peers_.end_of(order).remote);
  EXPECT_EQ(pool_.folder().read("state/blomers/tasks/1-abc/1.out"), "result\n");
  EXPECT_EQ(pool_.lines("starts").size(), 1);
}

TEST_P(OneSupervisor, ServesEveryDispatcherAndReportsAgainToARestartedAgent) {
  const orders::Order first = start_waiting_task(1);
  peers_.start_dispatcher();
  const orders::Order second = start_waiting_task(2);
  EXPECT_EQ(pool_.lines("starts")[0], pool_.lines("starts")[1]);
  peers_.stop_agent();
  peers_.agent_reports.clear();
  peers_.start_agent();
  ASSERT_TRUE(peers_.until([&] { return peers_.agent_reports.size() == 2; }));
  peers_.ask_to_stop(first);
  ASSERT_TRUE(peers_.until([&] { return peers_.agent_reports[first.stem()].status.ended(); }));
  EXPECT_EQ(peers_.agent_reports[first.stem()].status.outcome, Ending::stopped);
  pool_.folder().write("go", "");
  EXPECT_TRUE(peers_.end_of(second).succeeded());
}

TEST_P(OneSupervisor, NeedsNoClaimWithAPermit) {
  peers_.grants_claims = false;
  orders::Order order = peers_.order_for(0, "true");
  order.execution.post = "true";
  // On a loaded machine a permit may come too late.
  ASSERT_TRUE(eventually([&] {
    ++order.attempt;
    peers_.give(order);
    return peers_.end_of(order).succeeded();
  }));
  EXPECT_FALSE(peers_.claims.contains(order.stem()));
  ASSERT_TRUE(peers_.until([&] { return peers_.agent_reports[order.stem()].status.ended(); }));
  EXPECT_TRUE(peers_.agent_reports[order.stem()].needs_dispatcher);
}

TEST_P(OneSupervisor, DoesWithoutAHungAgentAndGivesBackItsLatePermit) {
  peers_.agent_hangs = true;
  const orders::Order order = peers_.order_for(1, "true");
  peers_.give(order);
  EXPECT_TRUE(peers_.end_of(order).succeeded());
  EXPECT_THAT(peers_.claims, ElementsAre(order.stem()));
  peers_.agent_hangs = false;
  peers_.unanswered.at(0).reply({{"permitted", Words{order.stem()}}});
  EXPECT_TRUE(peers_.until([&] { return peers_.withdrawn.contains(order.stem()); }));
}

TEST_P(OneSupervisor, IsReplacedWhenKilledByOneThatAdoptsItsTasks) {
  const orders::Order ending = start_waiting_task(1);
  orders::Order killer = peers_.order_for(2, fmt::format("kill -9 $PPID; flock alive sh -c '{}'", await_go));
  peers_.give(killer);
  ASSERT_TRUE(peers_.until([&] { return pool_.is_locked("alive"); }));
  killer.stop = true;
  peers_.give(killer);
  EXPECT_EQ(peers_.end_of(killer).outcome, Ending::stopped);
  EXPECT_FALSE(pool_.is_locked("alive"));
  EXPECT_FALSE(peers_.reports[ending.stem()].ended());
  pool_.folder().write("go", "");
  EXPECT_EQ(peers_.end_of(ending).outcome, Ending::unknown);
  EXPECT_EQ(pool_.lines("starts").size(), 1);
}

TEST_P(OneSupervisor, EndsAProcessThatHasLeftEveryTraceBehindAndNoOtherTasks) {
  const orders::Order other = start_waiting_task(1);
  const orders::Order order = peers_.order_for(
      2, fmt::format(
             "(env -i setsid flock escaped sh -c 'touch up; {}' &); until test -e up; do sleep 0.01; done",
             await_go));
  peers_.give(order);
  EXPECT_TRUE(peers_.end_of(order).succeeded());
  EXPECT_FALSE(pool_.is_locked("escaped"));
  pool_.folder().write("go", "");
  EXPECT_TRUE(peers_.end_of(other).succeeded());
}

TEST_P(OneSupervisor, LeavesNoFileForASilentTask) {
  for (int attempt = 1; attempt <= 50; ++attempt) peers_.give(peers_.order_for(attempt, "true"));
  for (int attempt = 1; attempt <= 50; ++attempt)
    ASSERT_TRUE(peers_.end_of(peers_.order_for(attempt, "")).succeeded());
  for (const auto& file : std::filesystem::directory_iterator(pool_.node_spool() / "1-abc"))
    EXPECT_THAT(file.path().filename(), testing::AnyOf("records", "ends"));
}

TEST_P(OneSupervisor, FollowsTheRecordsOfTheFirstRelease) {
  const std::string folder = pool_.node_spool() / "1-abc/";
  std::filesystem::create_directories(folder);
  const bool local = GetParam() == "local";
  // Its supervisors, local or in a shell, as far as they show in the spool. Process 1 lives in any namespace.
  const std::string began =
      local ? R"(printf '%s\nrunning 5 - - - -\n' "$boot" >$1.record)" : R"(echo "$2 $boot" >$1.claim)";
  const std::string ended =
      local ? R"(printf '%s\nexited 5 1 1 - 7\n' "$boot" >$1.record)" : "echo exited 5 1 1 - 7 >$1.end";
  const auto act = [&](const std::string& script, const char* attempt, const char* process) {
    run({"sh", "-c", "boot=$(cat /proc/sys/kernel/random/boot_id); " + script, "sh", folder + attempt,
         process});
  };
  act(began, "1", "1");
  act(began, "2", "4194304");
  std::optional<Process> alive;
  if (local)
    alive
        .emplace(
            Words{"flock", "--no-fork", folder + "1.record", "sh", "-c", "echo held >&2; exec sleep 600"})
        .await_log("held");

  const orders::Order followed = repeated(peers_.order_for(1, "touch ran"));
  const orders::Order abandoned = repeated(peers_.order_for(2, "touch ran"));
  peers_.give(followed);
  peers_.give(abandoned);
  EXPECT_EQ(peers_.end_of(abandoned).outcome, Ending::unknown);
  EXPECT_FALSE(peers_.reports[followed.stem()].ended());
  act(ended, "1", "");
  alive.reset();
  EXPECT_EQ(peers_.end_of(followed).exit, 7);
  EXPECT_FALSE(std::filesystem::exists(pool_.folder() / "ran"));
}

using LocalSupervisor = Scripted;
INSTANTIATE_TEST_SUITE_P(Real, LocalSupervisor, testing::Values("local"), by_engine);

TEST_P(LocalSupervisor, GivesEachTaskItsOwnDispatchersEnvironmentAndLimits) {
  const orders::Order earlier = start_waiting_task(1);
  for (const int files : {0, 40}) {
    const std::string limit = files == 0 ? "true" : fmt::format("ulimit -n {}", files);
    peers_.start_dispatcher({"sh", "-c", limit + R"(; exec env "WORD=$0" "$@")", "a b\xff"});
    const orders::Order order =
        peers_.order_for(2 + files, R"(echo "$WORD" >seen; ulimit -n >>seen; echo $PPID >>seen)");
    peers_.give(order);
    ASSERT_TRUE(peers_.end_of(order).succeeded());
    const Words seen = pool_.lines("seen");
    EXPECT_EQ(seen.at(0), "a b\xff");
    EXPECT_EQ(seen.at(1) == "40", files == 40);
    EXPECT_EQ(seen.at(2) == pool_.lines("starts")[0], files == 0);
  }
  // The second supervisor of the spool follows and stops a task of the first.
  orders::Order stop = repeated(earlier);
  stop.stop = true;
  peers_.give(stop);
  EXPECT_EQ(peers_.end_of(earlier).outcome, Ending::stopped);
}

TEST_P(LocalSupervisor, RunsMoreTasksAtOnceThanItMayOpenFiles) {
  peers_.start_dispatcher({"sh", "-c", R"(ulimit -n 40; exec "$@")", "sh"});
  Process gate({"flock", "--no-fork", pool_.folder() / "gate", "sh", "-c", "echo held >&2; exec sleep 600"});
  gate.await_log("held");
  constexpr int count = 100;
  for (int attempt = 1; attempt <= count; ++attempt)
    peers_.give(peers_.order_for(attempt, "echo x >>starts; exec flock --shared gate true"));
  ASSERT_TRUE(peers_.until([&] { return std::ssize(pool_.lines("starts")) == count; }));
  gate.stop();
  for (int attempt = 1; attempt <= count; ++attempt)
    EXPECT_TRUE(peers_.end_of(peers_.order_for(attempt, "")).succeeded());
}

TEST_P(LocalSupervisor, StopsItsTasksWhenTerminatedAndLeavesWhenIdle) {
  const auto has_left = [&](std::size_t start) {
    const Outcome stat = run({"cat", "/proc/" + pool_.lines("starts").at(start) + "/stat"});
    return stat.status != 0 || stat.output.find(") Z ") != std::string::npos;
  };
  const orders::Order stopped = start_waiting_task(1);
  ::kill(std::stoi(pool_.lines("starts")[0]), SIGTERM);
  EXPECT_EQ(peers_.end_of(stopped).outcome, Ending::stopped);
  EXPECT_TRUE(peers_.until([&] { return has_left(0); }));

  start_waiting_task(2);
  peers_.kill_dispatcher();
  EXPECT_FALSE(has_left(1));
  pool_.folder().write("go", "");
  EXPECT_TRUE(peers_.until([&] { return has_left(1); }));
}

TEST_P(LocalSupervisor, ItsDispatcherRenewsALeaseOnlyWithASchedulerThatKnowsThem) {
  EXPECT_TRUE(peers_.until([&] { return peers_.renewals > 0; }));
  peers_.knows_leases = false;
  peers_.start_dispatcher();
  peers_.renewals = 0;
  orders::Order order = peers_.order_for(1, "sleep 2.5");
  order.leased = false;
  order.agent.reset();
  peers_.give(order);
  EXPECT_TRUE(peers_.end_of(order).succeeded());
  EXPECT_EQ(peers_.renewals, 0);
  EXPECT_THAT(peers_.claims, IsEmpty());
}

}  // namespace
}  // namespace blomers::test
