// What every engine must do, each against the real thing.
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

class EachEngine : public testing::TestWithParam<const char*> {
 protected:
  TestPool pool_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Real, EachEngine, testing::Values("local", "ssh", "slurm"),
                         [](const auto& engine) { return engine.param; });

TEST_P(EachEngine, RunsAWorkflowInOrderAndKeepsUsersTextAsText) {
  const std::string name = "a'b\"c $(touch bad) `touch bad`; %j \\n é";
  const Outcome outcome = run(
      pool_.dispatching({"run", pool_.write_job(R"xml(
    <task name="first" cores="2"><command>printf '%s\n' "$BLOMERS_JOB" "$BLOMERS_TASK $BLOMERS_CORES" >first</command></task>
    <task name="each" after="first">
      <sweep name="X"><value>'; touch bad; '</value><value>-n * $HOME</value></sweep>
      <command>test -s first &amp;&amp; printf '%s\n' "$BLOMERS_INDEX $X" >>each</command>
    </task>
    <task name="last" after="each"><command>echo "saw $(wc -l &lt;each)"; echo grumble >&amp;2</command></task>)xml",
                                                "name=\"a'b&quot;c $(touch bad) `touch bad`; %j \\n é\"")}));
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(pool_.lines("first"), ElementsAre(name, "first 2"));
  EXPECT_THAT(pool_.lines("each"), UnorderedElementsAre("0 '; touch bad; '", "1 -n * $HOME"));
  EXPECT_FALSE(std::filesystem::exists(pool_.folder() / "bad"));
  EXPECT_EQ(outcome.output, "saw 2\n");
  const Outcome logs = pool_.blomers({"logs", name, "last"});
  EXPECT_EQ(logs.output, "saw 2\n");
  EXPECT_THAT(logs.errors, HasSubstr("grumble"));
}

TEST_P(EachEngine, CancellingEndsTheWholeTree) {
  Process runner(pool_.dispatching({"run", pool_.write_job(fmt::format(R"(
    <task name="t" grace="0.3s"><command>
      (setsid flock escaped sh -c 'trap "" TERM; touch up; {0}' &amp;); flock child sh -c '{0}'
    </command></task>)",
                                                                       await_go))}));
  ASSERT_TRUE(pool_.appears("up") && eventually([&] { return pool_.is_locked("child"); }));
  ASSERT_EQ(pool_.blomers({"cancel", "job"}).status, 0);
  EXPECT_EQ(runner.wait(), 1);
  EXPECT_TRUE(eventually([&] { return !pool_.is_locked("escaped") && !pool_.is_locked("child"); }));
  EXPECT_THAT(pool_.outcomes(), ElementsAre("stopped"));
}

TEST_P(EachEngine, HoldsTasksToTheirLimitsAndRetriesWithMoreMemory) {
  // The second try has room. The first holds its memory until it is found out.
  const Outcome outcome = pool_.run_job(fmt::format(R"(
    <task name="hungry" memory-limit="20MiB" memory-growth="20" retries="1" backoff="0s"><command>
      x=$(head -c 30000000 /dev/zero | tr '\0' x); sleep 0.6; test "$BLOMERS_TRY" = 2 || {0}
    </command></task>
    <task name="slow" after="hungry" time-limit="0.3s" grace="0.3s"><command>{0}</command></task>)",
                                                    await_go));
  EXPECT_EQ(outcome.status, 1) << outcome.errors;
  ASSERT_THAT(pool_.outcomes(), ElementsAre("memory_limit", "exited", "time_limit"));
  const Json second = pool_.job()["attempts"][1];
  EXPECT_GT(second["memory_bytes"], 25'000'000);
  EXPECT_GT(second["cpu_seconds"], 0);
  EXPECT_GE(second["real_seconds"], 0.59);
}

TEST_P(EachEngine, FindsTasksAgainAfterBothSidesAreKilled) {
  const std::string file = pool_.write_job(fmt::format(R"(
    <task name="long"><pre>echo pre >>starts</pre><command>echo long >>starts; touch a; {}; exit 7</command></task>
    <task name="brief"><command>echo brief >>starts; touch b; until test -e away; do sleep 0.1; done; touch gone</command></task>
    <task name="next" after="brief"><command>echo next >>starts; touch c</command></task>)",
                                                       await_go));
  ASSERT_EQ(pool_.blomers({"submit", file}).status, 0);
  Process first(pool_.dispatching({"dispatch"}));
  ASSERT_TRUE(pool_.appears("a") && pool_.appears("b"));
  first.signal(SIGKILL);
  pool_.scheduler().kill();
  pool_.folder().write("away", "");
  ASSERT_TRUE(pool_.appears("gone"));

  pool_.scheduler().start();
  const Process second(pool_.dispatching({"dispatch"}));
  ASSERT_TRUE(pool_.appears("c"));
  pool_.folder().write("go", "");
  EXPECT_EQ(pool_.blomers({"wait", "job"}).status, 1);
  EXPECT_THAT(pool_.lines("starts"), UnorderedElementsAre("pre", "long", "brief", "next"));
  EXPECT_EQ(pool_.job()["done"], 2);
  EXPECT_THAT(pool_.blomers({"logs", "--list", "job", "long"}).output, HasSubstr("exited with status 7"));
}

TEST(Slurm, TakesWorkOffANodeThatItHasDrained) {
  const TestPool pool("slurm");
  ASSERT_EQ(
      run({pool.engine_folder() / "enter", "scontrol", "update", "nodename=n1", "state=drain", "reason=test"})
          .status,
      0);
  const Outcome outcome =
      pool.run_job(R"(<task name="t"><prefers node="n1"/><command>echo $SLURMD_NODENAME</command></task>)");
  EXPECT_EQ(outcome.output, "n2\n") << outcome.errors;
  EXPECT_THAT(pool.outcomes(), ElementsAre("unreachable", "exited"));
}

TEST(Ssh, CopiesFilesToEachNodeOnceOverOneConnectionAndBringsResultsBack) {
  TestPool pool("ssh");
  pool.folder().write("in put/a'b", "shared\n");
  const Outcome outcome = pool.run_job(R"xml(
    <task name="t" count="6"><needs node="n1"/>
      <reads file="in put/a'b"/><writes file="out/${BLOMERS_INDEX}"/>
      <command>test ! -e job.xml &amp;&amp; mkdir -p out &amp;&amp; stat -c '%i %z' "in put/a'b" | cat "in put/a'b" - >out/$BLOMERS_INDEX</command>
    </task>)xml");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  ASSERT_EQ(pool.lines("out/0").at(0), "shared");
  for (int copy = 1; copy < 6; ++copy)
    EXPECT_EQ(pool.lines(fmt::format("out/{}", copy)), pool.lines("out/0"));
  const std::string log = pool.first_daemon().errors();
  EXPECT_EQ(log.find("Accepted publickey"), log.rfind("Accepted publickey"));

  const Outcome missing =
      pool.run_job(R"(<task name="t"><writes file="never"/><command>true</command></task>)");
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.errors, HasSubstr("never"));
}

TEST(Ssh, RefusesAHostWhoseKeyIsNotKnown) {
  const TestPool pool("ssh");
  pool.engine_folder().write("known_hosts", "");
  const Outcome outcome = pool.run_job(R"(<task name="t"><command>touch ran</command></task>)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("Host key verification failed"));
  EXPECT_FALSE(std::filesystem::exists(pool.folder() / "ran"));
}

TEST(Ssh, ShowsARunningTasksOutputAndMovesItsWorkWhenItsNodeIsLost) {
  TestPool pool("ssh");
  Process runner(pool.dispatching({"run", pool.write_job(fmt::format(R"(
    <task name="t"><prefers node="n1"/><command>echo "$BLOMERS_NODE" | tee -a nodes; test "$BLOMERS_NODE" = n2 || {}</command></task>)",
                                                                     await_go))}));
  ASSERT_TRUE(pool.appears("nodes"));
  ASSERT_TRUE(eventually([&] {
    return pool.blomers({"logs", "job", "--ssh-config", pool.engine_folder() / "ssh_config"}).output ==
           "n1\n";
  }));
  pool.first_daemon().signal(SIGKILL);
  EXPECT_EQ(runner.wait(), 0) << runner.errors();
  EXPECT_THAT(pool.lines("nodes"), ElementsAre("n1", "n2"));
  EXPECT_THAT(pool.outcomes(), ElementsAre("lost", "exited"));
}

}  // namespace
}  // namespace blomers::test
