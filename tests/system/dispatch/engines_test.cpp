// What every engine must do, each against the real thing.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "core/json.hpp"
#include "tests/support/small_disk.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class EachEngine : public testing::TestWithParam<std::string> {
 protected:
  TestPool pool_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Real, EachEngine, testing::ValuesIn(all_engines),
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

TEST_P(EachEngine, CountsTheMemoryThatForksShareOnce) {
  const Outcome outcome = pool_.run_job(R"xml(
    <task name="t" memory-limit="150MiB"><command>
      perl -e 'vec($shared, 50_000_000, 8) = 1; for (1 .. 6) { fork or sleep(3), exit } 1 while wait != -1'
    </command></task>)xml");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  const Json attempt = pool_.job()["attempts"][0];
  EXPECT_GT(attempt["memory_bytes"], 45'000'000);
  EXPECT_LT(attempt["memory_bytes"], 150'000'000);
}

TEST_P(EachEngine, StartsTasksWithNoSignalIgnored) {
  const Outcome outcome =
      pool_.run_job(R"(<task name="t"><command>grep SigIgn /proc/$$/status</command></task>)");
  ASSERT_THAT(outcome.output, testing::StartsWith("SigIgn:")) << outcome.errors;
  constexpr unsigned long standard_signals = 0x7fffffff;  // the C library keeps two others to itself
  EXPECT_EQ(std::stoul(outcome.output.substr(7), nullptr, 16) & standard_signals, 0) << outcome.output;
}

TEST_P(EachEngine, WarnsOfAFileThatWasNotWritten) {
  const Outcome outcome = pool_.run_job(R"(
    <task name="t"><writes file="never"/><writes file="part-*"/><command>echo 1 >part-a</command></task>)");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.errors, HasSubstr("exited with status 0: it did not write \"never\"\n"));
  EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("tar")));
  EXPECT_THAT(pool_.lines("part-a"), ElementsAre("1"));
}

TEST_P(EachEngine, SaysWhatToDoWhenTheNodeLacksTheFolder) {
  const Outcome outcome = pool_.run_job(
      R"(<task name="t" directory="absent"><needs node="n1"/><command>./sim.sh</command></task>)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors,
              HasSubstr("n1 has no folder " + pool_.folder() / "absent" + "; share that folder"));
}

TEST_P(EachEngine, KeepsNewFilesAndTheLogOfAFailedTask) {
  std::filesystem::permissions(pool_.folder().write("sim.sh", "echo 42\n"),
                               std::filesystem::perms::owner_all);
  pool_.folder().write("in-1", "a\n");
  pool_.folder().write("in-2", "b\n");
  const Outcome outcome = pool_.run_job(R"(
    <task name="good"><reads file="sim.sh"/><reads file="in-*"/><command>./sim.sh | cat - in-? >answer.txt</command></task>
    <task name="bad"><writes file="log"/><command>echo why >log; exit 3</command></task>)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(pool_.lines("answer.txt"), ElementsAre("42", "a", "b")) << outcome.errors;
  EXPECT_THAT(pool_.lines("log"), ElementsAre("why"));
}

TEST_P(EachEngine, PassesAFileNameThatIsNotUtf8ByteForByte) {
  pool_.folder().write("caf\xe9.in", "latin\n");
  const Outcome outcome = pool_.run_job(R"(<task name="t"><sweep name="F" files="*.in"/><reads file="$F"/>
    <writes file="${F}.out"/><command>cp "$F" "$F.out"</command></task>)");
  EXPECT_THAT(pool_.lines("caf\xe9.in.out"), ElementsAre("latin")) << outcome.errors;
}

TEST_P(EachEngine, KillsATaskThatPrintsTooMuch) {
  const Outcome outcome = pool_.run_job(fmt::format(
      R"(<task name="t" output-limit="100KiB"><command>head -c 500000 /dev/zero; {}</command></task>)",
      await_go));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.output.size(), 100 * 1024);
  EXPECT_THAT(outcome.errors, HasSubstr("output-limit"));
}

TEST_P(EachEngine, StartsNothingAgainAfterTheJobsFolderIsDeleted) {
  ASSERT_EQ(pool_
                .blomers({"submit", pool_.write_job(fmt::format(R"(
    <task name="t" count="2"><needs node="n1"/><command>echo $BLOMERS_INDEX >>starts; {}; echo >>ends</command></task>)",
                                                                await_go))})
                .status,
            0);
  {
    const Process killed(pool_.dispatching({"dispatch"}));
    ASSERT_TRUE(eventually([&] { return pool_.lines("starts").size() == 2; }));
    pool_.scheduler().kill();  // so that no agent can tell it how they ended
  }
  for (const auto& entry : std::filesystem::directory_iterator(pool_.node_spool())) {
    std::error_code ignored;
    if (!entry.is_directory()) continue;
    EXPECT_TRUE(eventually([&] { return remove_all(entry, ignored), !ignored; }));
  }
  pool_.folder().write("go", "");
  pool_.scheduler().start();
  const Process dispatcher(pool_.dispatching({"dispatch"}));
  pool_.blomers({"wait", "job"});
  EXPECT_THAT(pool_.lines("starts"), UnorderedElementsAre("0", "1"));
  // A supervisor that still lives knows how they ended.
  EXPECT_THAT(pool_.outcomes(),
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::AnyOf("unknown", "exited"))));
}

TEST_P(EachEngine, MakesADeletedSpoolAgain) {
  const Process dispatcher(pool_.dispatching({"dispatch"}));
  for (const std::string name : {"before", "after"}) {
    const std::string file =
        pool_.write_job(R"(<task name="t"><needs node="n1"/><command>echo $BLOMERS_JOB</command></task>)",
                        "name='" + name + "'");
    ASSERT_EQ(pool_.blomers({"submit", file}).status, 0);
    EXPECT_EQ(pool_.blomers({"wait", name}).status, 0) << dispatcher.errors();
    EXPECT_EQ(pool_.blomers({"logs", name}).output, name + '\n');
    std::filesystem::remove_all(pool_.node_spool());
    std::filesystem::remove_all(pool_.folder() / "state");
  }
}

TEST_P(EachEngine, GivesEachHTCondorProcessAFolderOfItsOwn) {
  pool_.folder().write("in.txt", "input\n");
  pool_.folder().write("tidy.sh",
                       "#!/bin/sh\nmv in.txt work; echo $1 >>work; cp work out.$1; rm work tidy.sh\n");
  pool_.folder().write("job.sub",
                       "executable = tidy.sh\narguments = $(Process)\nshould_transfer_files = YES\n"
                       "transfer_input_files = in.txt\nqueue 3\n");
  const Outcome outcome = run(pool_.dispatching({"run", "job.sub"}));
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  for (const std::string copy : {"0", "1", "2"})
    EXPECT_THAT(pool_.lines("out." + copy), ElementsAre("input", copy));
  EXPECT_THAT(pool_.lines("in.txt"), ElementsAre("input"));
  EXPECT_EQ(run({"find", pool_.folder().path(), "-name", ".scratch-*"}).output, "");
}

class FullSpool : public testing::TestWithParam<std::string> {
 protected:
  SmallDisk disk_;
  TestPool pool_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Real, FullSpool, testing::ValuesIn(all_engines),
                         [](const auto& engine) { return engine.param; });

TEST_P(FullSpool, MakesTasksWaitAndLosesNone) {
  std::filesystem::create_directories(pool_.node_spool().parent_path());
  std::filesystem::create_directory_symlink(disk_.path(), pool_.node_spool());
  const auto job_of = [&](const std::string& name, const std::string& command) {
    return pool_.write_job(
        fmt::format(R"(<task name="t"><needs node="n1"/><command>{}</command></task>)", command),
        "name='" + name + "'");
  };
  Process running(
      pool_.dispatching({"run", job_of("running", std::string("touch up; ") + await_go + "; touch down")}));
  ASSERT_TRUE(pool_.appears("up"));
  disk_.fill();
  Process waiting(pool_.dispatching({"run", job_of("waiting", "echo hello")}));
  EXPECT_THAT(waiting.await_log("it waits to start, since the spool"), HasSubstr("is full"));
  pool_.folder().write("go", "");
  ASSERT_TRUE(pool_.appears("down"));
  disk_.empty();
  EXPECT_EQ(running.wait(), 0) << running.errors();
  EXPECT_EQ(waiting.wait(), 0) << waiting.errors();
  EXPECT_EQ(waiting.output(), "hello\n");
  EXPECT_THAT(pool_.outcomes("waiting"), ElementsAre("exited"));
}

}  // namespace
}  // namespace blomers::test
