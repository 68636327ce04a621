// The course of jobs, with local processes: alone on this machine, and at a scheduler.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "core/json.hpp"
#include "tests/system/dispatch/site.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

TEST(RunAlone, FollowsTheLoopsAndConditionsOfTheExample) {
  const Desk desk;
  const Outcome outcome = desk.blomers({"run", source_path("examples/sweep.xml")});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("Trying damped at 0.3"));
  EXPECT_THAT(outcome.output, testing::EndsWith("Round 1\nRound 2\n"));
  EXPECT_THAT(outcome.output, testing::Not(HasSubstr("failed")));
}

TEST(RunAlone, SweepsFromOneCommandLine) {
  const Desk desk;
  desk.folder().write("a b.txt", "x");
  desk.folder().write("$c.txt", "y");
  const Outcome outcome = desk.blomers({"run", "--json", "--files", "F=*.txt", "--range", "N=1..2", "-c",
                                        R"sh(echo "$N$(cat "$F")" >>seen)sh"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(parse_json(outcome.output)["jobs"][0]["done"], 4);
  EXPECT_THAT(desk.lines("seen"), UnorderedElementsAre("1x", "2x", "1y", "2y"));
  EXPECT_EQ(desk.blomers({"run", "--range", "1..2", "-c", "true"}).status, 2);
  EXPECT_EQ(desk.blomers({"run"}).status, 2);
  EXPECT_EQ(desk.blomers({"run", "--cores", "9999", "-c", "true"}).status, 3);
}

TEST(RunAlone, AFailureStopsOnlyWhatDependsOnItAndARetryResumes) {
  const Desk desk;
  const std::string file = desk.write_job(R"(
    <task name="a"><command>echo a >>ran</command></task>
    <task name="b" after="a" retries="1" backoff="0.1s"><command>echo b >>ran; test -e mended</command></task>
    <task name="c" after="b"><command>echo c >>ran</command></task>
    <task name="d" after="a"><command>exit 3</command><post>echo "d$BLOMERS_EXIT" >>ran</post></task>)");
  EXPECT_EQ(desk.blomers({"run", file}).status, 1);
  EXPECT_THAT(desk.lines("ran"), UnorderedElementsAre("a", "b", "b", "d3"));
  desk.folder().write("mended", "");
  desk.folder().write("ran", "");
  EXPECT_EQ(desk.blomers({"retry", "job"}).status, 0);
  EXPECT_THAT(desk.lines("ran"), ElementsAre("b", "c"));
  EXPECT_EQ(desk.blomers({"retry", "job"}).status, 2);
}

TEST(RunAlone, GoesOnFromWhereAKilledRunWas) {
  const Desk desk;
  const std::string file = desk.write_job(
      fmt::format(R"(<task name="t"><command>echo once; echo t >>starts; {}</command></task>)", await_go));
  Process first(desk.command_line({"run", file}));
  ASSERT_TRUE(desk.appears("starts"));
  first.signal(SIGKILL);
  first.wait();
  Process second(desk.command_line({"run", file}));
  second.await_log("1 running");
  Process follower(desk.command_line({"logs", "-f", "job"}));
  ASSERT_TRUE(eventually([&] { return follower.output() == "once\n"; }));
  desk.folder().write("go", "");
  EXPECT_EQ(second.wait(), 0) << second.errors();
  EXPECT_EQ(follower.wait(), 0) << follower.errors();
  EXPECT_THAT(desk.lines("starts"), ElementsAre("t"));
}

TEST(RunAlone, ThoseWhoWaitOutliveTheRun) {
  const Desk desk;
  const std::string file =
      desk.write_job(fmt::format(R"(<task name="t"><command>touch up; {}</command></task>)", await_go));
  Process first(desk.command_line({"run", file}));
  ASSERT_TRUE(desk.appears("up"));
  Process orphan(desk.command_line({"wait", "job"}));
  orphan.await_log("1 running");
  first.signal(SIGKILL);
  EXPECT_EQ(orphan.wait(), 1);
  EXPECT_THAT(orphan.errors(), testing::HasSubstr("takes them up"));

  Process heir(desk.command_line({"wait", "job"}));
  heir.await_log("1 running");
  Process waiter(desk.command_line({"wait", "job"}));
  waiter.await_log("1 running");
  waiter.signal(SIGSTOP);
  desk.folder().write("go", "");
  EXPECT_EQ(heir.wait(), 0) << heir.errors();
  waiter.signal(SIGCONT);
  EXPECT_EQ(waiter.wait(), 0) << waiter.errors();
}

TEST(RunAlone, AnInterruptCancelsAndGivesTheTaskItsSignal) {
  const Desk desk;
  Process runner(desk.command_line(
      {"run",
       desk.write_job(fmt::format(
           R"(<task name="t" signal="USR1" grace="1m"><command>trap 'echo saved >state.txt; exit' USR1; touch up; {}</command></task>)",
           await_go))}));
  ASSERT_TRUE(desk.appears("up"));
  runner.signal(SIGINT);
  EXPECT_EQ(runner.wait(), 1);
  EXPECT_THAT(desk.lines("state.txt"), ElementsAre("saved"));
}

TEST(RunAlone, SaysSoWhenAnOutcomeCannotBeKnown) {
  const Desk desk;
  const Outcome outcome = desk.blomers({"run", "--retries", "3", "-c", "echo t >>starts; kill -9 $PPID"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("unknown outcome"));
  EXPECT_THAT(desk.lines("starts"), ElementsAre("t"));
}

TEST(Dispatch, AHeldJobStaysHeldOverARestartWhileOthersPass) {
  Site site("auto");
  ASSERT_EQ(
      site.blomers({"submit",
                    site.write_job(R"(<task name="t" count="9"><command>echo t >>ran</command></task>)")})
          .status,
      0);
  ASSERT_EQ(site.blomers({"hold", "job"}).status, 0);
  const Process dispatcher(site.dispatching({"dispatch"}));
  site.scheduler().kill();
  site.scheduler().start();
  ASSERT_EQ(site.blomers({"run", "-c", "true"}).status, 0);
  EXPECT_EQ(site.job()["state"], "held");
  EXPECT_EQ(site.blomers({"wait", "job", "--timeout", "0.1s"}).status, 1);
  EXPECT_TRUE(site.lines("ran").empty());
  ASSERT_EQ(site.blomers({"release", "job"}).status, 0);
  EXPECT_EQ(site.blomers({"wait", "job"}).status, 0);
  EXPECT_EQ(site.lines("ran").size(), 9);
}

TEST(Dispatch, WaitCanRunAllThatTheUserHasQueued) {
  const Site site("local");
  for (const char* name : {"name='one'", "name='two'"})
    ASSERT_EQ(
        site.blomers({"submit", site.write_job("<task name='t' command='echo $BLOMERS_JOB'/>", name)}).status,
        0);
  const Outcome outcome = run(site.dispatching({"wait", "--run"}));
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, testing::AnyOf("one\ntwo\n", "two\none\n"));
}

TEST(Dispatch, StartsEachTaskOnceThroughAStormOfKills) {
  Site site("local");
  ASSERT_EQ(
      site.blomers(
              {"submit",
               site.write_job(
                   R"(<task name="t" count="120"><command>echo $BLOMERS_INDEX >>starts; sleep 0.02</command></task>)")})
          .status,
      0);
  for (std::size_t round = 1; round <= 8; ++round) {
    const Process doomed(site.dispatching({"dispatch"}));
    ASSERT_TRUE(eventually([&] { return site.lines("starts").size() >= round * 12; }));
    if (round % 2 == 1) continue;
    site.scheduler().kill();
    site.scheduler().start();
  }
  const Process last(site.dispatching({"dispatch"}));
  EXPECT_EQ(site.blomers({"wait", "job"}).status, 0);
  const Words starts = site.lines("starts");
  EXPECT_EQ(starts.size(), 120);
  EXPECT_EQ(std::set(starts.begin(), starts.end()).size(), 120);
}

TEST(Dispatch, GivesAnAttemptToNoDispatcherThatCouldNotFindIt) {
  Site site("local");
  ASSERT_EQ(site.blomers({"submit",
                          site.write_job(fmt::format(
                              R"(<task name="t"><command>echo t >>starts; {}</command></task>)", await_go))})
                .status,
            0);
  {
    const Process doomed(site.dispatching({"dispatch"}));
    ASSERT_TRUE(site.appears("starts"));
  }
  const Process stranger(site.dispatching({"dispatch", "--spool", "other"}));
  ASSERT_EQ(site.blomers({"submit", site.write_job(R"(<task name="t"><command>true</command></task>)",
                                                   R"(name="later")")})
                .status,
            0);
  ASSERT_EQ(site.blomers({"wait", "later"}).status, 0);
  EXPECT_THAT(site.lines("starts"), ElementsAre("t"));
  EXPECT_THAT(site.blomers({"logs", "-l", "job"}).output, HasSubstr("is away"));
}

TEST(Dispatch, UrgentWorkPreemptsARestartableTaskWhichSavesItsStateFirst) {
  Site site("local");
  const Process dispatcher(site.dispatching({"dispatch"}));
  ASSERT_EQ(site.blomers({"submit", site.write_job(fmt::format(R"(
    <task name="t" cores="2" estimate="1h" restartable="true" grace="1m"><needs node="n1"/>
      <command>trap 'echo saved >>story; exit' TERM; echo "try $BLOMERS_TRY" >>story; {}</command></task>)",
                                                               await_go))})
                .status,
            0);
  ASSERT_TRUE(site.appears("story"));
  ASSERT_EQ(site.blomers({"submit", site.write_job(R"(
    <task name="t" estimate="1s"><needs node="n1"/><command>echo urgent >>story; touch go</command></task>)",
                                                   R"(name="urgent" priority="9")")})
                .status,
            0);
  EXPECT_EQ(site.blomers({"wait", "job", "urgent"}).status, 0);
  EXPECT_THAT(site.lines("story"), ElementsAre("try 1", "saved", "urgent", "try 2"));
}

TEST(Dispatch, MovesARestartableTaskOffANodeThatHasSlowed) {
  const ScratchFolder settings;
  const auto set_speed = [&](const char* speed) {
    return settings.write("pool.xml", fmt::format(R"(<pool><node name="n1" speed="{}"/></pool>)", speed));
  };
  Site site("local", {"--pool", set_speed("2")});
  Process runner(site.dispatching({"run", site.write_job(fmt::format(R"(
    <task name="t" estimate="1h" restartable="true"><command>echo $BLOMERS_NODE >>nodes; test $BLOMERS_NODE = n2 || {}</command></task>)",
                                                                     await_go))}));
  ASSERT_TRUE(site.appears("nodes"));
  set_speed("0.2");
  site.scheduler().process().signal(SIGHUP);
  EXPECT_EQ(runner.wait(), 0) << runner.errors();
  EXPECT_THAT(site.lines("nodes"), ElementsAre("n1", "n2"));
}

}  // namespace
}  // namespace blomers::test
