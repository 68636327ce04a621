#include <rapidcheck.h>

#include <filesystem>

#include "core/process/shell_words.hpp"
#include "planner/import/workflow/shell_text.hpp"
#include "tests/planner/formats/importing.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::foreign {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* plain_submit = "executable = go\nqueue\n";

test::Outcome run_in(const test::ScratchFolder& folder, const std::string& script,
                     std::vector<std::string> environment = {}) {
  return test::run({"/bin/sh", "-c", "cd " + quoted_word(folder.path().string()) + "\n" + script},
                   {std::move(environment)});
}

std::string write_program(const test::ScratchFolder& folder, const std::string& name,
                          const std::string& body) {
  std::string path = folder.write(name, "#!/bin/sh\n" + body);
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

/// The arguments that a real process gets, each in brackets.
std::string arguments_seen(const model::Task& task, std::vector<std::string> environment = {}) {
  const test::ScratchFolder folder;
  write_program(folder, "go", R"(printf '[%s]' "$@")");
  return run_in(folder, task.command, std::move(environment)).output;
}

TEST(Dagman, NodesKeepTheirOrderNeedsAndRetries) {
  const Imported dag(
      "# a diamond\nPARENT A CHILD B C\nJob A a.sub\nJOB B b.sub DIR sub\nJOB C a.sub\nNODE D none.sub NOOP\n"
      "parent B C \\\n child D\nRETRY ALL_NODES 1\nRETRY B 3 UNLESS-EXIT 7\nPRIORITY C 5\n",
      {{"a.sub", plain_submit},
       {"sub/b.sub",
        "Executable = /bin/b\nrequest_cpus=4\nrequest_memory = 1.5 GB\nrequest_disk = 2048\nrequest_gpus = "
        "1\n"
        "environment = \"A=1 B='x y'\"\nallowed_job_duration = 600\nQueue 1"}});
  EXPECT_EQ(dag.after("D"), "B C");
  EXPECT_EQ(dag.job.tasks[0].name, "C");
  const model::Task& task = dag["B"];
  EXPECT_EQ(task.cores, 4);
  EXPECT_EQ(task.memory, mebibytes(1536));
  EXPECT_EQ(task.disk, mebibytes(2));
  EXPECT_EQ(task.needs.at(0).names[0], "gpu");
  EXPECT_EQ(task.execution.environment.at(1).value, "x y");
  EXPECT_EQ(task.execution.directory, "sub");
  EXPECT_TRUE(task.execution.retries == 3 && task.execution.no_retry_exit == 7 &&
              task.execution.time_limit == Seconds{600});
  EXPECT_EQ(dag["A"].execution.retries, 1);
  EXPECT_FALSE(dag["A"].estimate_given);
  EXPECT_EQ(dag["D"].estimate.count(), 0);
}

TEST(Dagman, PathsCountFromTheCurrentFolderOrElseFromTheDag) {
  EXPECT_EQ(
      Imported("JOB A a.sub", {{"a.sub", plain_submit}, {"d/a.sub", plain_submit}}, "d/x.dag").job.directory,
      "");
  const Imported beside("JOB A a.sub", {{"d/a.sub", plain_submit}}, "d/x.dag");
  EXPECT_EQ(beside.job.directory, "d");
  EXPECT_EQ(beside.job.name, "x");
}

TEST(Dagman, ArgumentsReachTheProgramAsInHTCondor) {
  const Imported dag(
      R"dag(JOB old o.sub
JOB new n.sub
VARS old a="x\\\"y" b="$(JOB);`id`" +Colour="\"red\""
VARS new a="it''s \"\"so\"\"" b="try$(RETRY)"
VARS new APPEND c="mine"
PARENT old CHILD new)dag",
      {{"o.sub",
        "executable = go\narguments = $(a) $(B) $$([Colour]) $(none:7) $ENV(HOME) $(DOLLAR)x\nqueue"},
       {"n.sub",
        "executable = go\nc = theirs\narguments = \"'$(a)' '' $(b) $(c) $$(DAGParentNodeNames)\"\nqueue"}});
  EXPECT_EQ(arguments_seen(dag["old"]), R"([x"y][old;`id`][red][7][/home/ann][$x])");
  EXPECT_EQ(arguments_seen(dag["new"], {"BLOMERS_TRY=3"}), R"([it's "so"][][try2][mine][old])");
}

TEST(Dagman, AnyWordPassesTheShellUnchanged) {
  EXPECT_TRUE(rc::check([](std::vector<std::string> words) {
    Invocation call{"printf", {"%s|", "first"}};
    std::string expected = "first|";
    for (std::string& word : words) {
      std::erase(word, '\0');
      expected += call.arguments.emplace_back(word) + "|";
    }
    RC_ASSERT(test::run({"/bin/sh", "-c", command_text(call)}).output == expected);
  }));
}

TEST(Submit, QueueStatementsMakeCopiesAndTasks) {
  const Imported many(
      "executable = go\nnext = $(Process) + 1\narguments = $(Process) $INT(next)\nqueue 2\nqueue 3");
  EXPECT_EQ(many["main.1"].count, 3);
  EXPECT_EQ(arguments_seen(many["main.1"], {"BLOMERS_INDEX=1"}), "[3][4]");
  const std::string head = "executable = go\ny =\narguments = $(x) $Fn(y)\n";
  EXPECT_EQ(Imported(head + "queue x in (p, q)")["main.1"].command, "exec ./go q");
  EXPECT_EQ(Imported(head + "queue x,y from (\n1, d/one.txt\n2 two.txt\n)")["main.0"].command,
            "exec ./go 1 one");
  EXPECT_EQ(Imported(head + "queue x from list", {{"list", "u\nv\n"}})["main.1"].command, "exec ./go v");
  EXPECT_EQ(Imported(head + "queue y matching *.dat")["main.1"].command, "exec ./go b");
}

TEST(Submit, ConditionsAndIncludesAreFollowed) {
  const Imported job(
      "include : common\nif defined a\nif false\nb = 1\nelif !defined c\nb = 2\nelse\nb = 3\nendif\nelse\nb "
      "= 4\nendif\n"
      "arguments = $(arguments) $(a) $(b)\nqueue",
      {{"common", "executable = go\na = x\narguments = -v"}});
  EXPECT_EQ(job["main"].command, "exec ./go -v x 2");
}

TEST(Submit, TransferredFilesHaveTheNamesThatTheProgramExpects) {
  const test::ScratchFolder folder;
  write_program(folder, "go", "cat in.txt >made.txt; echo kept >other.txt; echo said; exit 5");
  folder.write("run/my data/in.txt", "input");
  const Imported job(
      "executable = go\ninitialdir = run\noutput = out\ntransfer_input_files = my data/in.txt\n"
      "transfer_output_remaps = \"made.txt = results/1.txt\"\nqueue");
  EXPECT_EQ(run_in(folder, job["main"].command).status, 5);
  EXPECT_EQ(folder.read("run/results/1.txt") + folder.read("run/other.txt") + folder.read("run/out"),
            "inputkept\nsaid\n");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "run"), {}), 4);
}

/// A process with should_transfer_files = YES, whose executable has no x bit.
class Scratch : public testing::Test {
 protected:
  std::string command(const std::string& script, const std::string& description) const {
    folder_.write("go", "#!/bin/sh\n" + script);
    return Imported("executable = go\nshould_transfer_files = YES\n" + description + "\nqueue")["main"]
        .command;
  }
  test::Outcome run(const std::string& script, const std::string& description) const {
    return run_in(folder_, command(script, description));
  }
  std::string files() const {
    return run_in(folder_, "find . -type f ! -name go | cut -c3- | LC_ALL=C sort | tr '\\n' ' '").output;
  }
  std::string kept(const std::string& name) const {
    return run_in(folder_, "cat .scratch-*/run/" + name).output;
  }

  test::ScratchFolder folder_;
};

TEST_F(Scratch, HoldsCopiesOfTheInputsAndNothingElse) {
  for (const char* name : {"a/one", "whole/two", "parts/.three", "parts/sub/four", "stdin", "unnamed"})
    folder_.write(name, "text\n");
  std::filesystem::create_symlink(folder_ / "unnamed", folder_ / "link");
  const std::string before = files();
  const test::Outcome outcome =
      run("cat; find . -type f | LC_ALL=C sort; echo spoilt >link; echo spoilt >whole/two; rm -rf ./* .three",
          "input = stdin\ntransfer_input_files = a/one, whole, parts/, link");
  EXPECT_EQ(outcome.output, "text\n./.three\n./go\n./link\n./one\n./stdin\n./sub/four\n./whole/two\n");
  EXPECT_EQ(outcome.errors, "");
  EXPECT_EQ(files(), before);
  EXPECT_EQ(folder_.read("unnamed") + folder_.read("whole/two"), "text\ntext\n");
}

TEST_F(Scratch, GivesBackTheNewAndChangedFilesOfItsTopLevel) {
  for (const char* name : {"in/same", "in/changed", "in/packed"}) folder_.write(name, "old\n");
  const test::Outcome outcome =
      run("echo new >changed; gzip packed; mkdir d; echo deep >d/x; ln -s d/x ./-link; touch '.a b' 'r;1'; "
          "exit 3",
          "transfer_input_files = in/\ntransfer_output_remaps = \"r\\;1 = out/r; absent = x\"");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(files(), "-link .a b changed in/changed in/packed in/same out/r packed.gz ");
  EXPECT_EQ(folder_.read("changed") + folder_.read("in/changed") + folder_.read("-link"), "new\nold\ndeep\n");
  EXPECT_EQ(outcome.errors, "blomers: the folder d is not in transfer_output_files, and is dropped\n");
}

TEST_F(Scratch, GivesBackOnlyTheOutputsThatAreNamed) {
  const std::string script = "mkdir a b c; touch a/1 b/2 c/3 4 junk";
  EXPECT_EQ(run(script, "transfer_output_files = \"\"").status, 0);
  EXPECT_EQ(run(script + "; false", "when_to_transfer_output = ON_SUCCESS").status, 1);
  EXPECT_EQ(files(), "");
  EXPECT_EQ(
      run(script, "output = o\ntransfer_output_files = a, b/, c/3, 4, o\ntransfer_output_remaps = \"4=d/5\"")
          .status,
      0);
  EXPECT_EQ(files(), "2 3 a/1 d/5 o ");
}

TEST_F(Scratch, MayPreservePathsOrHoldTheWholeInitialFolder) {
  folder_.write("a/in", "text");
  EXPECT_EQ(run("cp a/in a/out", "transfer_input_files = ./\ntransfer_output_files = a/out").status, 0);
  EXPECT_EQ(run("cp a/in a/out",
                "preserve_relative_paths = True\ntransfer_input_files = a/in\ntransfer_output_files = a/out")
                .status,
            0);
  EXPECT_EQ(files(), "a/in a/out out ");
}

TEST_F(Scratch, IsKeptIfAResultCannotBeCopiedBack) {
  folder_.write("file", "");
  const test::Outcome outcome =
      run("echo 42 >answer; touch other", "transfer_output_remaps = \"answer = file/answer\"");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("its files are kept in " + folder_ / ".scratch-"));
  EXPECT_EQ(kept("answer") + folder_.read("other"), "42\n");
}

TEST_F(Scratch, IsKeptIfAProcessSucceedsWithoutAnOutput) {
  EXPECT_EQ(run("exit 4", "transfer_output_files = answer").status, 4);
  EXPECT_EQ(files(), "");
  const test::Outcome outcome = run("echo 42 >anwser", "transfer_output_files = answer");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("it did not make answer"));
  EXPECT_EQ(kept("anwser"), "42\n");
}

TEST_F(Scratch, RunsNothingWithoutAnInput) {
  for (const char* input : {"gone", "gone/"}) {
    const test::Outcome outcome = run("echo ran", std::string("transfer_input_files = ") + input);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr("gone"));
    EXPECT_EQ(outcome.output + files(), "");
  }
}

TEST_F(Scratch, GivesNothingBackFromAProcessThatIsStopped) {
  const std::string script = "echo half >answer; kill $PPID";
  EXPECT_EQ(run(script, "").status, 143);
  EXPECT_EQ(files(), "");
  EXPECT_EQ(run(script, "when_to_transfer_output = ON_EXIT_OR_EVICT").status, 143);
  EXPECT_EQ(kept("answer"), "half\n");
}

TEST(Dagman, ScriptsGetTheirMacrosAndMayDeferOrSkip) {
  const test::ScratchFolder folder;
  write_program(folder, "say", R"(echo "$@")");
  write_program(folder, "later", "[ -e once ] && exit 9; : >once; exit 4");
  const Imported dag(
      "JOB A a.sub\nJOB B a.sub\nRETRY A 2\nSCRIPT POST A say $JOB $RETURN $RETRY $MAX_RETRIES x=$RETURN "
      "$DAG_STATUS\n"
      "SCRIPT DEFER 4 0 PRE B later\nPRE_SKIP B 9",
      {{"a.sub", plain_submit}});
  EXPECT_EQ(
      run_in(folder, dag["A"].execution.post, {"BLOMERS_EXIT=3", "BLOMERS_TRY=2", "BLOMERS_FAILED=4"}).output,
      "A 3 1 2 x=$RETURN 2\n");
  EXPECT_NE(run_in(folder, dag["B"].command).status, 0);
  for (const std::string& step : {dag["B"].execution.pre, dag["B"].command, dag["B"].execution.post})
    EXPECT_EQ(run_in(folder, step).status, 0) << step;
  EXPECT_NE(run_in(folder, dag["B"].command).status, 0);
}

TEST(Dagman, SplicesSubDagsAndFinalNodesArePutInPlace) {
  const Imported dag(
      "SUBMIT-DESCRIPTION shared {\nexecutable = go\n}\nJOB top shared\nSPLICE S inner.dag DIR in\nSUBDAG "
      "EXTERNAL U inner.dag DIR in\n"
      "INCLUDE more\nSCRIPT PRE U prepare\nPARENT top CHILD S\nPARENT S CHILD U\nPARENT U CHILD wide\nSCRIPT "
      "POST wide check",
      {{"in/inner.dag", "JOB x x.sub\nJOB y x.sub\nPARENT x CHILD y"},
       {"in/x.sub", plain_submit},
       {"more", "JOB wide @=end\nexecutable = go\nqueue 50\n@end\nFINAL last shared"}});
  EXPECT_EQ(dag.after("S+x"), "top");
  EXPECT_EQ(dag.after("U+pre"), "S+y");
  EXPECT_EQ(dag.after("U+x"), "U+pre");
  EXPECT_EQ(dag.after("wide"), "U+y");
  EXPECT_EQ(dag.after("wide+post"), "wide");
  EXPECT_EQ(dag.after("last"), "top(end) S+x(end) S+y(end) U+y(end) wide+post(end)");
}

TEST(Dagman, ACategoryRunsAtMostItsLimitAtOnce) {
  const Imported dag(
      "JOB a s\nJOB b s\nJOB c s\nJOB d s\nCATEGORY ALL_NODES heavy\nMAXJOBS heavy 2\nPARENT d CHILD a",
      {{"s", plain_submit}});
  EXPECT_EQ(dag.after("b") + dag.after("c"), "");
  EXPECT_EQ(dag.after("d"), "b(end)");
  EXPECT_EQ(dag.after("a"), "d c(end)");
}

TEST(Dagman, WhatIsNotSupportedIsNamedOnce) {
  const Imported dag(
      "JOB A s\nJOB B s\nDOT x.dot\nABORT-DAG-ON A 3\nSERVICE watch s\nSCRIPT HOLD A x",
      {{"s",
        "executable = go\nsize = 3\narguments = $(size) $UNHEARD_OF(1,5)\nrequirements = HasX\n"
        "request_memory = MemoryUsage * 2\nuniverse = docker\nqueue"}});
  for (const char* part : {"f:3: \"DOT\"", "f:4: ABORT-DAG-ON", "f:5: \"SERVICE\"", "f:6: \"SCRIPT HOLD\"",
                           "s:3: \"$UNHEARD_OF(1,5)\"", "s:4: \"requirements\"",
                           "s:5: \"request_memory = MemoryUsage * 2\"", "s:6: the universe"})
    EXPECT_THAT(dag.notes, HasSubstr(part));
  EXPECT_EQ(dag.notes.find("requirements"), dag.notes.rfind("requirements"));
  EXPECT_THAT(dag.notes, Not(HasSubstr("size")));
}

TEST(Dagman, BadInputNamesItsFileLineAndCause) {
  const std::map<std::string, std::string> files{{"s", plain_submit},
                                                 {"self", "INCLUDE self"},
                                                 {"loop", "a = $(b)\nb = $(a)\nexecutable = $(a)\nqueue"}};
  for (const auto& [text, refusal] : std::vector<std::pair<std::string, std::string>>{
           {"JOB A s\nJOB A s", "f:2: the name \"A\" is repeated"},
           {"JOB first s\nRETRY frist 1", "f:2: there is no node \"frist\"; did you mean"},
           {"JOB A s\nJOB B s\nPARENT A CHILD B\nPARENT B CHILD A", "f:1: there is a cycle"},
           {"JOB A s\nPARENT A", "f:2: write it as"},
           {"\nJOB A gone", "f:2: there is no file \"gone\""},
           {"JOB A s\nVARS A x=1", "f:2: VARS"},
           {"JOB A s\nRETRY A many", "f:2: RETRY"},
           {"JOB A s\nCONNECT x y", "f:2: \"CONNECT\" is not supported"},
           {"JOB A s\nJOBB x y", "f:2: \"JOBB\" is not a command"},
           {"JOB A {\nexecutable = x", "f:1: the submit description has no closing"},
           {"JOB A s\x01", "f:1: there is a control character"},
           {"INCLUDE self", "self:1: files include one another"},
           {"JOB A loop", "macros refer to one another"},
           {"executable = x\narguments = \"a 'b\"\nqueue", "f:2: arguments: a single quote"},
           {"executable = x\nqueue 600000\nqueue 600000", "f:3: the file passes the limit"},
           {"executable = x\nshould_transfer_files = yse\nqueue",
            "f:2: should_transfer_files: \"yse\" is not"},
           {"output = x\nqueue", "f:2: the submit description names no executable"},
           {"\n10 5", "f:2: this is neither"}})
    EXPECT_THAT(refusal_of(text, files), HasSubstr(refusal));
}

}  // namespace
}  // namespace blomers::foreign
