// Commands, scripts and files of commands, with no job file: on every engine, and on this machine alone.
#include <gmock/gmock.h>

#include <algorithm>

#include "core/clock.hpp"
#include "core/json.hpp"
#include "core/process/shell_words.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

std::string as_shell_text(const Words& words) {
  std::string text;
  for (const std::string& word : words) text.append(" ").append(quoted_word(word));
  return text;
}

/// Runs a command line whose blomers is started by bash, after `setup`.
Outcome run_after(const std::string& setup, Words words) {
  words.insert(std::ranges::find(words, program_path("blomers")),
               {"bash", "-c", setup + R"(; exec "$@")", "bash"});
  return run(words);
}

class OneLineOnEachEngine : public testing::TestWithParam<std::string> {
 protected:
  TestPool pool_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Real, OneLineOnEachEngine, testing::ValuesIn(all_engines),
                         [](const auto& engine) { return engine.param; });

TEST_P(OneLineOnEachEngine, AScriptHasItsCallersEnvironmentAndAShellItsStreams) {
  pool_.folder().write("job.sh",
                       "#!/bin/bash -e\nread -r line; echo "
                       "\"$line|$1|$2|$MINE|$(umask)|$(greet)|${DISPLAY-}\"; echo \"$BLOMERS_INDEX\" >&2\n");
  pool_.folder().write("in", "input\n");
  const Outcome submitted = run_after(
      "umask 027; greet() { echo hello; }; export -f greet; export MINE=$'a \\'b\\'\\n$c' DISPLAY=:77",
      pool_.command_line({"submit", "--indices", "7", "--input", "in", "-o", "logs/%x-%j-%3a.out", "job.sh",
                          "it's $1", "--", "-x"}));
  ASSERT_EQ(submitted.status, 0) << submitted.errors;
  pool_.folder().write("job.sh", "#!/bin/sh\nexit 1\n");
  const Outcome waited = run(pool_.dispatching({"wait", "--run", "job"}));
  ASSERT_EQ(waited.status, 0) << waited.errors;
  EXPECT_THAT(
      pool_.lines("logs/job-1-007.out"),
      ElementsAre("input|it's $1|-x|a 'b'", AllOf(HasSubstr("$c|0027|hello|"), Not(HasSubstr(":77"))), "7"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(pool_.node_spool()))
    EXPECT_NE(entry.path().extension(), ".script");

  const Outcome shell = run(pool_.dispatching({"shell", "--cores", "2"}),
                            {.input = "echo $BLOMERS_CORES; echo grumble >&2; exit 3\n"});
  EXPECT_EQ(shell.output, "2\n") << shell.errors;
  EXPECT_THAT(shell.errors, HasSubstr("grumble"));
  EXPECT_EQ(shell.status, 1);
}

TEST(OneLine, AProgramGetsItsWordsAsTheyAre) {
  const UserFolder user;
  user.folder().write("runs.csv", "name;rate\r\n\"a; b\";$(touch bad)\r\nc;2\r\n");
  const Outcome outcome = user.blomers({"run", "--csv", "runs.csv", "--", "printf", "%s|%s|%s|%s\\n",
                                        "--json", "", "{name}={rate}", "$HOME *"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output,
              AllOf(HasSubstr("--json||a; b=$(touch bad)|$HOME *\n"), HasSubstr("--json||c=2|$HOME *\n")));
  EXPECT_THAT(user.blomers({"run", "--csv", "runs.csv", "printf", "x"}).errors,
              HasSubstr("put -- before it"));
}

TEST(OneLine, ACorrectedFileOfCommandsRunsOnlyItsNewLines) {
  const UserFolder user;
  user.folder().write("list.txt", "echo a >>ran\n# a comment\nfalse\n[[ -n $BASH ]] && echo b >>ran\n");
  const Outcome first = user.blomers({"run", "--shell", "bash", "list.txt"});
  EXPECT_EQ(first.status, 1);
  EXPECT_THAT(first.errors, HasSubstr("=false)"));
  user.folder().write("list.txt", "echo new >>ran\n[[ -n $BASH ]] && echo b >>ran\necho a >>ran\n");
  const Outcome second = user.blomers({"retry", "list.txt"});
  EXPECT_EQ(second.status, 0) << second.errors;
  EXPECT_THAT(user.lines("ran"), UnorderedElementsAre("a", "b", "new"));
  EXPECT_EQ(run(user.command_line({"run"}), {.input = "echo piped\n"}).output, "piped\n");
}

TEST(OneLine, ACorrectedScriptKeepsItsArguments) {
  for (const std::string head : {"#!/bin/sh\n", "#!/bin/sh\n#SBATCH --time=5\n"}) {
    const UserFolder user;
    user.folder().write("job.sh", head + "exit 1\n");
    EXPECT_EQ(user.blomers({"run", "--name", "first", "job.sh", "a b"}).status, 1);
    user.folder().write("job.sh", head + "echo \"$#:$1\" >ran\n");
    const Outcome outcome = user.blomers({"retry", "first", "job.sh"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(user.lines("ran"), ElementsAre("1:a b"));
  }
}

TEST(OneLine, AShellHasATerminalOfItsOwn) {
  const UserFolder user;
  const std::string shell = as_shell_text(user.command_line(
      {"shell", "--", "sh", "-c", "stty size; read -r line; test -t 0 && echo \"got $line\""}));
  const Outcome outcome =
      run({"script", "-qec", "stty rows 31 cols 99;" + shell, "/dev/null"}, {.input = "keys\n"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("31 99"), HasSubstr("got keys")));
}

TEST(OneLine, OnlyTheNewFormsCarryTheEnvironmentAndNoneGetsTheDispatchersInstead) {
  const TestPool pool("local");
  const auto submit = [&](Words words) {
    words.insert(words.begin(), "submit");
    return run_after("export VIRTUAL_ENV=/venv", pool.command_line(words)).errors;
  };
  const std::string show = R"(echo "${VIRTUAL_ENV-}|${THEIRS-}|${GIVEN-}")";
  EXPECT_THAT(submit({"-o", "plain", "--env", "GIVEN=1", "-c", show}),
              HasSubstr("virtualenv \"/venv\" will be left behind"));
  EXPECT_THAT(submit({"-o", "all", "--export", "ALL", "-c", show}), Not(HasSubstr("warning")));
  EXPECT_THAT(submit({"-o", "program", "--after", "1,2", "--", "sh", "-c", show}), Not(HasSubstr("warning")));
  submit({"--export", "VIRTUAL_ENV",
          pool.write_job("<task name='t' stdout='file'><command>" + show + "</command></task>")});
  EXPECT_EQ(run_after("export THEIRS=2", pool.dispatching({"wait", "--run"})).status, 0);
  EXPECT_THAT(pool.lines("plain"), ElementsAre("|2|1"));
  EXPECT_THAT(pool.lines("all"), ElementsAre("/venv||"));
  EXPECT_THAT(pool.lines("program"), ElementsAre("/venv||"));
  EXPECT_THAT(pool.lines("file"), ElementsAre("/venv|2|"));
}

TEST(OneLine, QueuedJobsAreModifiedAndCancelledAndKeepTheirSecrets) {
  TestPool pool("local");
  const Outcome submitted =
      run_after("export TZ=UTC SECRET=hunter2",
                pool.command_line({"submit", "--name", "job", "--count", "3", "--start", "02:00", "--needs",
                                   "node=n2", "--gpus", "a100:2", "--", "true"}));
  ASSERT_EQ(submitted.status, 0) << submitted.errors;
  const std::string start = pool.job().at("definition").at("start");
  EXPECT_THAT(start, HasSubstr("T02:00:00Z"));
  EXPECT_LE(parse_timestamp(start) - system_clock().utc(), Seconds{86400});
  EXPECT_THAT(dump_json(pool.job()), HasSubstr("hunter2"));

  pool.scheduler().call(
      "jobs.submit",
      {{"jobs",
        {parse_json(R"({"name": "anns", "user": "ann", "env": [{"name": "SECRET", "value": "hunter2"}],
                                                                 "tasks": [{"name": "t", "command": "true"}]})")}}});
  EXPECT_THAT(dump_json(pool.job("anns")), Not(HasSubstr("hunter2")));

  EXPECT_EQ(
      pool.blomers({"modify", "job", "--priority", "4", "--start", "none", "--needs", "gcc>=12"}).status, 0);
  const Json changed = pool.job().at("definition");
  EXPECT_EQ(changed.at("priority"), 4);
  EXPECT_FALSE(changed.contains("start"));
  EXPECT_THAT(dump_json(changed.at("tasks")),
              AllOf(HasSubstr("gcc"), HasSubstr("a100"), Not(HasSubstr("n2"))));

  EXPECT_EQ(pool.blomers({"cancel", "job", "task[1]"}).status, 0);
  EXPECT_EQ(pool.blomers({"cancel", "job", "--task", "9"}).status, 2);
  EXPECT_EQ(pool.job().at("skipped"), 1);
  EXPECT_EQ(pool.blomers({"cancel", "--all"}).status, 0);
  EXPECT_EQ(pool.job().at("state"), "cancelled");
  EXPECT_EQ(pool.job("anns").at("state"), "queued");
  EXPECT_EQ(pool.blomers({"cancel", "--user", "ann"}).status, 0);
  EXPECT_EQ(pool.job("anns").at("state"), "cancelled");
}

}  // namespace
}  // namespace blomers::test
