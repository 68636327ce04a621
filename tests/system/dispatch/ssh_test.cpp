// Files and connections over SSH, to nodes with and without blomers.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "core/json.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Ssh : public testing::TestWithParam<std::string> {
 protected:
  std::string ssh_config() const { return pool_.engine_folder() / "ssh_config"; }

  Outcome clean(Words words) const {
    words.insert(words.begin(), {"clean", "--ssh-config", ssh_config()});
    return pool_.blomers(words);
  }

  /// On n1.
  Words work_folders() const {
    Words folders;
    for (const auto& job : std::filesystem::directory_iterator(pool_.node_spool())) {
      if (std::filesystem::exists(job.path() / "work")) folders.push_back(job.path() / "work");
    }
    return folders;
  }

  TestPool pool_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Real, Ssh, testing::Values("ssh", "ssh_shell"),
                         [](const auto& engine) { return engine.param; });

TEST_P(Ssh, CopiesFilesToEachNodeOnceOverOneConnectionAndBringsResultsBack) {
  pool_.folder().write("in put/a'b", "shared\n");
  const Outcome outcome = pool_.run_job(R"xml(
    <task name="t" count="6"><needs node="n1"/>
      <reads file="in put/a'b"/><writes file="out/${BLOMERS_INDEX}"/>
      <command>test ! -e job.xml &amp;&amp; mkdir -p out &amp;&amp; stat -c '%i %z' "in put/a'b" | cat "in put/a'b" - >out/$BLOMERS_INDEX</command>
    </task>)xml");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  ASSERT_EQ(pool_.lines("out/0").at(0), "shared");
  for (int copy = 1; copy < 6; ++copy)
    EXPECT_EQ(pool_.lines(fmt::format("out/{}", copy)), pool_.lines("out/0"));
  const std::string log = pool_.first_daemon().errors();
  EXPECT_EQ(log.find("Accepted publickey"), log.rfind("Accepted publickey"));
  EXPECT_TRUE(eventually([&] { return work_folders().empty(); }));
}

TEST_P(Ssh, KeepsWhatCannotSafelyComeBackUntilItIsCleaned) {
  pool_.folder().write("input", "");
  pool_.folder().write("notes", "mine\n");
  const Outcome outcome = pool_.run_job(R"(<task name="t"><needs node="n1"/><reads file="input"/>
    <command>echo theirs >notes; echo x >.profile; mkdir sub; echo new >"sub/a
b"</command></task>)");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(pool_.lines("notes"), ElementsAre("mine"));
  EXPECT_THAT(pool_.lines("sub/a\nb"), ElementsAre("new"));
  EXPECT_FALSE(std::filesystem::exists(pool_.folder() / ".profile"));
  ASSERT_EQ(work_folders().size(), 1);
  const std::string kept = work_folders()[0];
  EXPECT_THAT(outcome.errors, HasSubstr("kept in n1:" + kept + ": \".profile\", \"notes\""));

  EXPECT_THAT(clean({}).errors, HasSubstr("no folder is older than"));
  EXPECT_THAT(clean({"--older-than", "0s"}).output, HasSubstr("kept, since it has files"));
  EXPECT_THAT(clean({"--older-than", "0s", "--force", "--dry-run"}).output, HasSubstr("would be removed"));
  EXPECT_EQ(read_file(kept + "/notes", kibibytes(1)), "theirs\n");
  EXPECT_EQ(parse_json(clean({"--older-than", "0s", "--force", "--json"}).output)["folders"][0]["state"],
            "removed");
  EXPECT_THAT(work_folders(), testing::IsEmpty());
}

TEST_P(Ssh, BringsBackTheFilesOfANodeThatLacksTheJobsFolder) {
  const Outcome outcome = pool_.run_job(
      R"(<task name="t" count="5" directory="absent"><command>echo $BLOMERS_INDEX >$BLOMERS_INDEX.txt</command></task>)");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  for (const std::string copy : {"0", "1", "2", "3", "4"})
    EXPECT_THAT(pool_.lines("absent/" + copy + ".txt"), ElementsAre(copy));
}

TEST_P(Ssh, KeepsAResultThatCannotBeCopiedBack) {
  pool_.folder().write("result/in-the-way", "");
  const Outcome outcome = pool_.run_job(
      R"(<task name="t"><needs node="n1"/><writes file="result"/><command>echo 42 >result</command></task>)");
  EXPECT_EQ(outcome.status, 1);
  ASSERT_EQ(work_folders().size(), 1);
  EXPECT_THAT(outcome.errors, HasSubstr("its results are kept in n1:" + work_folders()[0]));
  EXPECT_EQ(read_file(work_folders()[0] + "/result", kibibytes(1)), "42\n");
}

TEST_P(Ssh, IgnoresWhatTheLoginShellPrints) {
  pool_.engine_folder().write("login",
                              pool_.engine_folder().read("login") + "echo Welcome; printf 'no line end'\n");
  pool_.folder().write("input", "1\n");
  Process runner(pool_.dispatching({"run", pool_.write_job(fmt::format(R"(
    <task name="short"><command>echo short; touch up; {}</command></task>
    <task name="long" after="short"><reads file="input"/><writes file="output"/>
      <command>cp input output; head -c 100000 /dev/zero</command></task>)",
                                                                       await_go))}));
  ASSERT_TRUE(pool_.appears("up"));
  EXPECT_TRUE(eventually([&] {
    return pool_.blomers({"logs", "job", "--ssh-config", ssh_config()}).output == "short\n";
  }));
  pool_.folder().write("go", "");
  EXPECT_EQ(runner.wait(), 0) << runner.errors();
  EXPECT_EQ(runner.output(), "short\n" + std::string(100'000, '\0'));
  EXPECT_THAT(pool_.lines("output"), ElementsAre("1"));
}

TEST_P(Ssh, StartsNothingAgainAfterTheNodesSpoolIsDeleted) {
  ASSERT_EQ(pool_
                .blomers({"submit", pool_.write_job(fmt::format(R"(
    <task name="t"><needs node="n1"/><command>echo t >>starts; flock alive sh -c '{}'</command></task>)",
                                                                await_go))})
                .status,
            0);
  {
    const Process killed(pool_.dispatching({"dispatch"}));
    ASSERT_TRUE(eventually([&] { return pool_.is_locked("alive"); }));
    pool_.scheduler().kill();  // so that no agent can tell it how the task ended
  }
  std::error_code failure;
  ASSERT_TRUE(eventually([&] { return std::filesystem::remove_all(pool_.node_spool(), failure), !failure; }));
  pool_.folder().write("go", "");
  ASSERT_TRUE(eventually([&] { return !pool_.is_locked("alive"); }));
  pool_.scheduler().start();
  const Process dispatcher(pool_.dispatching({"dispatch"}));
  pool_.blomers({"wait", "job"});
  EXPECT_THAT(pool_.lines("starts"), ElementsAre("t"));
  EXPECT_THAT(pool_.outcomes(), ElementsAre(testing::AnyOf("unknown", "exited")));
}

TEST_P(Ssh, RefusesAHostWhoseKeyIsNotKnown) {
  pool_.engine_folder().write("known_hosts", "");
  const Outcome outcome = pool_.run_job(R"(<task name="t"><command>touch ran</command></task>)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("Host key verification failed"));
  EXPECT_FALSE(std::filesystem::exists(pool_.folder() / "ran"));
}

TEST_P(Ssh, ShowsARunningTasksOutputAndMovesItsWorkWhenItsNodeIsLost) {
  Process runner(pool_.dispatching({"run", pool_.write_job(fmt::format(R"(
    <task name="t"><prefers node="n1"/><command>echo "$BLOMERS_NODE" | tee -a nodes; test "$BLOMERS_NODE" = n2 || {}</command></task>)",
                                                                       await_go))}));
  ASSERT_TRUE(pool_.appears("nodes"));
  ASSERT_TRUE(eventually([&] {
    return pool_.blomers({"logs", "job", "--ssh-config", pool_.engine_folder() / "ssh_config"}).output ==
           "n1\n";
  }));
  pool_.first_daemon().signal(SIGKILL);
  EXPECT_EQ(runner.wait(), 0) << runner.errors();
  EXPECT_THAT(pool_.lines("nodes"), ElementsAre("n1", "n2"));
  EXPECT_THAT(pool_.outcomes(), ElementsAre("lost", "exited"));
}

}  // namespace
}  // namespace blomers::test
