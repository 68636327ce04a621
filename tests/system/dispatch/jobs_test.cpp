// Jobs from start to end, with local processes: alone on this machine, and at a scheduler.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "core/json.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

TEST(RunAlone, FollowsTheLoopsAndConditionsOfTheExample) {
  const UserFolder user;
  const Outcome outcome = user.blomers({"run", source_path("examples/sweep.xml")});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("Trying damped at 0.3"));
  EXPECT_THAT(outcome.output, testing::EndsWith("Round 1\nRound 2\n"));
  EXPECT_THAT(outcome.output, testing::Not(HasSubstr("failed")));
}

TEST(RunAlone, SweepsFromOneCommandLine) {
  const UserFolder user;
  user.folder().write("a b.txt", "x");
  user.folder().write("$c.txt", "y");
  const Outcome outcome = user.blomers({"run", "--json", "--files", "F=*.txt", "--range", "N=1..2", "-c",
                                        R"sh(echo "$N$(cat "$F")" >>seen)sh"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(parse_json(outcome.output)["jobs"][0]["done"], 4);
  EXPECT_THAT(user.lines("seen"), UnorderedElementsAre("1x", "2x", "1y", "2y"));
  EXPECT_EQ(user.blomers({"run", "--range", "1..2", "-c", "true"}).status, 2);
  EXPECT_EQ(user.blomers({"run"}).status, 2);
  EXPECT_EQ(user.blomers({"run", "--cores", "9999", "-c", "true"}).status, 3);
}

TEST(RunAlone, AFailureStopsOnlyWhatDependsOnItAndARetryResumes) {
  const UserFolder user;
  const std::string file = user.write_job(R"(
    <task name="a"><command>echo a >>ran</command></task>
    <task name="b" after="a" retries="1" backoff="0.1s"><command>echo b >>ran; test -e mended</command></task>
    <task name="c" after="b"><command>echo c >>ran</command></task>
    <task name="d" after="a"><command>exit 3</command><post>echo "d$BLOMERS_EXIT" >>ran</post></task>)");
  EXPECT_EQ(user.blomers({"run", file}).status, 1);
  EXPECT_THAT(user.lines("ran"), UnorderedElementsAre("a", "b", "b", "d3"));
  user.folder().write("mended", "");
  user.folder().write("ran", "");
  EXPECT_EQ(user.blomers({"retry", "job"}).status, 0);
  EXPECT_THAT(user.lines("ran"), ElementsAre("b", "c"));
  EXPECT_EQ(user.blomers({"retry", "job"}).status, 2);
}

TEST(RunAlone, GoesOnFromWhereAKilledRunWas) {
  const UserFolder user;
  const std::string file = user.write_job(
      fmt::format(R"(<task name="t"><command>echo once; echo t >>starts; {}</command></task>)", await_go));
  Process first(user.command_line({"run", file}));
  ASSERT_TRUE(user.appears("starts"));
  first.signal(SIGKILL);
  first.wait();
  Process second(user.command_line({"run", file}));
  second.await_log("1 running");
  Process follower(user.command_line({"logs", "-f", "job"}));
  ASSERT_TRUE(eventually([&] { return follower.output() == "once\n"; }));
  user.folder().write("go", "");
  EXPECT_EQ(second.wait(), 0) << second.errors();
  EXPECT_EQ(follower.wait(), 0) << follower.errors();
  EXPECT_THAT(user.lines("starts"), ElementsAre("t"));
}

TEST(RunAlone, ThoseWhoWaitOutliveTheRun) {
  const UserFolder user;
  const std::string file =
      user.write_job(fmt::format(R"(<task name="t"><command>touch up; {}</command></task>)", await_go));
  Process first(user.command_line({"run", file}));
  ASSERT_TRUE(user.appears("up"));
  Process orphan(user.command_line({"wait", "job"}));
  orphan.await_log("1 running");
  first.signal(SIGKILL);
  EXPECT_EQ(orphan.wait(), 1);
  EXPECT_THAT(orphan.errors(), testing::HasSubstr("resumes them"));

  Process successor(user.command_line({"wait", "job"}));
  successor.await_log("1 running");
  Process waiter(user.command_line({"wait", "job"}));
  waiter.await_log("1 running");
  waiter.signal(SIGSTOP);
  user.folder().write("go", "");
  EXPECT_EQ(successor.wait(), 0) << successor.errors();
  waiter.signal(SIGCONT);
  EXPECT_EQ(waiter.wait(), 0) << waiter.errors();
}

TEST(RunAlone, AnInterruptCancelsAndGivesTheTaskItsSignal) {
  const UserFolder user;
  Process runner(user.command_line(
      {"run",
       user.write_job(fmt::format(
           R"(<task name="t" signal="USR1" grace="1m"><command>trap 'echo saved >state.txt; exit' USR1; touch up; {}</command></task>)",
           await_go))}));
  ASSERT_TRUE(user.appears("up"));
  runner.signal(SIGINT);
  EXPECT_EQ(runner.wait(), 1);
  EXPECT_THAT(user.lines("state.txt"), ElementsAre("saved"));
}

TEST(RunAlone, SaysSoWhenAnOutcomeCannotBeKnown) {
  const UserFolder user;
  const Outcome outcome = user.blomers({"run", "--retries", "3", "-c", "echo t >>starts; kill -9 $PPID"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("unknown outcome"));
  EXPECT_THAT(user.lines("starts"), ElementsAre("t"));
}

TEST(Dispatch, AHeldJobStaysHeldOverARestartWhileOthersPass) {
  TestPool pool("auto");
  ASSERT_EQ(
      pool.blomers({"submit",
                    pool.write_job(R"(<task name="t" count="9"><command>echo t >>ran</command></task>)")})
          .status,
      0);
  ASSERT_EQ(pool.blomers({"hold", "job"}).status, 0);
  const Process dispatcher(pool.dispatching({"dispatch"}));
  pool.scheduler().kill();
  pool.scheduler().start();
  ASSERT_EQ(pool.blomers({"run", "-c", "true"}).status, 0);
  EXPECT_EQ(pool.job()["state"], "held");
  EXPECT_EQ(pool.blomers({"wait", "job", "--timeout", "0.1s"}).status, 1);
  EXPECT_TRUE(pool.lines("ran").empty());
  ASSERT_EQ(pool.blomers({"release", "job"}).status, 0);
  EXPECT_EQ(pool.blomers({"wait", "job"}).status, 0);
  EXPECT_EQ(pool.lines("ran").size(), 9);
}

TEST(Dispatch, WaitCanRunAllThatTheUserHasQueued) {
  const TestPool pool("local");
  for (const char* name : {"name='one'", "name='two'"})
    ASSERT_EQ(
        pool.blomers({"submit", pool.write_job("<task name='t' command='echo $BLOMERS_JOB'/>", name)}).status,
        0);
  const Outcome outcome = run(pool.dispatching({"wait", "--run"}));
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, testing::AnyOf("one\ntwo\n", "two\none\n"));
}

TEST(Dispatch, StartsEachTaskOnceThroughAStormOfKills) {
  TestPool pool("local");
  ASSERT_EQ(
      pool.blomers(
              {"submit",
               pool.write_job(
                   R"(<task name="t" count="120"><command>echo $BLOMERS_INDEX >>starts; sleep 0.02</command></task>)")})
          .status,
      0);
  for (std::size_t round = 1; round <= 8; ++round) {
    const Process killed(pool.dispatching({"dispatch"}));
    ASSERT_TRUE(eventually([&] { return pool.lines("starts").size() >= round * 12; }));
    if (round % 2 == 1) continue;
    pool.scheduler().kill();
    pool.scheduler().start();
  }
  const Process last(pool.dispatching({"dispatch"}));
  EXPECT_EQ(pool.blomers({"wait", "job"}).status, 0);
  const Words starts = pool.lines("starts");
  EXPECT_EQ(starts.size(), 120);
  EXPECT_EQ(std::set(starts.begin(), starts.end()).size(), 120);
}

TEST(Dispatch, GivesAnAttemptToNoDispatcherThatCouldNotFindIt) {
  TestPool pool("local");
  ASSERT_EQ(pool.blomers({"submit",
                          pool.write_job(fmt::format(
                              R"(<task name="t"><command>echo t >>starts; {}</command></task>)", await_go))})
                .status,
            0);
  {
    const Process killed(pool.dispatching({"dispatch"}));
    ASSERT_TRUE(pool.appears("starts"));
  }
  const Process other(pool.dispatching({"dispatch", "--spool", "other"}));
  ASSERT_EQ(pool.blomers({"submit", pool.write_job(R"(<task name="t"><command>true</command></task>)",
                                                   R"(name="later")")})
                .status,
            0);
  ASSERT_EQ(pool.blomers({"wait", "later"}).status, 0);
  EXPECT_THAT(pool.lines("starts"), ElementsAre("t"));
  EXPECT_THAT(pool.blomers({"logs", "-l", "job"}).output, HasSubstr("is away"));
}

TEST(Dispatch, UrgentWorkPreemptsARestartableTaskWhichSavesItsStateFirst) {
  TestPool pool("local");
  const Process dispatcher(pool.dispatching({"dispatch"}));
  ASSERT_EQ(pool.blomers({"submit", pool.write_job(fmt::format(R"(
    <task name="t" cores="2" estimate="1h" restartable="true" grace="1m"><needs node="n1"/>
      <command>trap 'echo saved >>story; exit' TERM; echo "try $BLOMERS_TRY" >>story; {}</command></task>)",
                                                               await_go))})
                .status,
            0);
  ASSERT_TRUE(pool.appears("story"));
  ASSERT_EQ(pool.blomers({"submit", pool.write_job(R"(
    <task name="t" estimate="1s"><needs node="n1"/><command>echo urgent >>story; touch go</command></task>)",
                                                   R"(name="urgent" priority="9")")})
                .status,
            0);
  EXPECT_EQ(pool.blomers({"wait", "job", "urgent"}).status, 0);
  EXPECT_THAT(pool.lines("story"), ElementsAre("try 1", "saved", "urgent", "try 2"));
}

TEST(Dispatch, ASecondAttemptOvertakesATaskThatHangsAndOnlyItsResultsAreKept) {
  for (const std::string engine : {"local", "ssh"}) {
    const TestPool pool(engine);
    const Outcome outcome = pool.run_job(fmt::format(R"(
      <task name="t" estimate="0.2s" speculative="true">{}<command>
        echo "try $BLOMERS_TRY" | tee out; test $BLOMERS_TRY = 2 || sleep 60</command></task>
      <task name="wait" after="t"><command>sleep 0.5</command></task>)",
                                                     engine == "ssh" ? R"(<writes file="out"/>)" : ""));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.output, "try 2\n") << engine;
    EXPECT_THAT(pool.lines("out"), ElementsAre("try 2")) << engine;
    EXPECT_EQ(pool.blomers({"logs", "job"}).output, "try 2\n") << engine;
  }
}

TEST(Dispatch, MovesARestartableTaskOffANodeThatHasSlowed) {
  const ScratchFolder settings;
  const auto set_speed = [&](const char* speed) {
    return settings.write("pool.xml", fmt::format(R"(<pool><node name="n1" speed="{}"/></pool>)", speed));
  };
  TestPool pool("local", {"--pool", set_speed("2")});
  Process runner(pool.dispatching({"run", pool.write_job(fmt::format(R"(
    <task name="t" estimate="1h" restartable="true"><command>echo $BLOMERS_NODE >>nodes; test $BLOMERS_NODE = n2 || {}</command></task>)",
                                                                     await_go))}));
  ASSERT_TRUE(pool.appears("nodes"));
  set_speed("0.2");
  pool.scheduler().process().signal(SIGHUP);
  EXPECT_EQ(runner.wait(), 0) << runner.errors();
  EXPECT_THAT(pool.lines("nodes"), ElementsAre("n1", "n2"));
}

}  // namespace
}  // namespace blomers::test
