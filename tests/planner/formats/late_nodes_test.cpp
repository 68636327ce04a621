// The nodes of a DAG whose files are read again when they are ready.
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/model/variables/task_source.hpp"
#include "tests/planner/formats/importing.hpp"

namespace blomers::foreign {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class LateNodes : public testing::Test {
 protected:
  Imported submit(const std::string& lines) const {
    return Imported(
        "JOB first one.sub\nJOB last one.sub\nPARENT first CHILD n\nPARENT n CHILD last\n" + lines, files_,
        "f", true);
  }

  std::optional<RereadNode> reread(const model::Task& task) const {
    ImportContext context = context_of(files_, true);
    context.run = [](const std::string& command, const std::string&) { return "from " + command; };
    Notes notes;
    const model::Variable& source = task.execution.environment.at(0);
    EXPECT_EQ(source.name, model::source_variable);
    return reread_node(source.value, context, {}, notes);
  }

  /// "name<parent" for each task.
  static std::string shape_of(const model::Job& job) {
    std::string text;
    for (const model::Task& task : job.tasks) {
      text += (text.empty() ? "" : " ") + task.name;
      for (const model::Dependency& before : task.after) text += "<" + before.task;
    }
    return text;
  }

  std::map<std::string, std::string> files_{
      {"one.sub", "executable = go\nqueue"},
      {"each.sub", "executable = go\narguments = $(x) $(Item)\nqueue from list"}};
};

TEST_F(LateNodes, AMissingListIsReadWhenTheNodeIsReady) {
  const Imported dag = submit("JOB n each.sub\nVARS n x=\"$ENV(HOME)\"\nRETRY n 2\nSCRIPT POST n check");
  EXPECT_THAT(dag.notes, HasSubstr("each.sub:3: there is no file \"list\"; it is read again"));
  EXPECT_TRUE(dag.job.stay);
  EXPECT_THAT([&] { reread(dag["n+pre"]); },
              ThrowsMessage<InputError>("each.sub:3: there is no file \"list\""));
  files_["list"] = "";
  EXPECT_THAT([&] { reread(dag["n+pre"]); },
              ThrowsMessage<InputError>(HasSubstr("each.sub:3: the submit description queues nothing")));

  files_["list"] = "a\ncaf\xe9\n";
  const model::Job part = reread(dag["n+pre"]).value().job;
  EXPECT_EQ(shape_of(part), "n+pre n.0<n+pre n.1<n+pre n+post<n.0<n.1");
  EXPECT_EQ(part.tasks[0].command, "true");
  EXPECT_EQ(part.tasks[2].command, "exec ./go /home/ann 'caf\U0010FEE9'");
  EXPECT_EQ(part.tasks[2].execution.retries, 2);

  EXPECT_FALSE(reread(part.tasks[0]));
  files_["list"] = "b\n";
  EXPECT_THAT(reread(part.tasks[0]).value().replaces, ElementsAre("n", "n+", "n.0", "n.1"));
}

TEST_F(LateNodes, AListLeftByAnEarlierRunServesOnlyThePlan) {
  files_["list"] = "a\nb\n";
  const Imported dag = submit("JOB n each.sub");
  EXPECT_EQ(shape_of(dag.job), "first last<n.0<n.1 n+pre<first n.0<n+pre n.1<n+pre");
  EXPECT_FALSE(reread(dag["n+pre"]));
  files_["list"] = "c\n";
  EXPECT_EQ(shape_of(reread(dag["n+pre"]).value().job), "n+pre n<n+pre");
}

TEST_F(LateNodes, OneProcessIsItsOwnReader) {
  files_["made.sub"] = "executable = go\nqueue";
  const Imported dag = submit("JOB n made.sub\nSCRIPT POST n check $RETURN");
  EXPECT_EQ(shape_of(dag.job), "first last<n n<first");
  EXPECT_FALSE(dag.job.stay);
  EXPECT_TRUE(dag["first"].execution.environment.empty());
  files_["made.sub"] = "# only a comment is new\nexecutable = go\nqueue";
  EXPECT_FALSE(reread(dag["n"]));
  files_.erase("made.sub");
  EXPECT_FALSE(reread(dag["n"]));

  files_["made.sub"] = "executable = other\nrequest_cpus = 3\nqueue";
  const model::Job part = reread(dag["n"]).value().job;
  EXPECT_EQ(shape_of(part), "n n.0<n");
  EXPECT_TRUE(part.tasks[0].execution.post.empty() && !part.tasks[1].execution.post.empty());
  EXPECT_EQ(part.tasks[1].cores, 3);
  files_["made.sub"] = "executable = other\noops\nqueue";
  EXPECT_THAT([&] { reread(dag["n"]); }, ThrowsMessage<InputError>(HasSubstr("made.sub:2: \"oops\"")));
}

TEST_F(LateNodes, ASubDagMayHaveLateNodesAndNameItself) {
  const Imported dag = submit("SUBDAG EXTERNAL n inner.dag DIR d");
  files_["d/inner.dag"] =
      "JOB a ../one.sub\nJOB b gone.sub\nSUBDAG EXTERNAL again inner.dag\nPARENT a CHILD b again";
  files_["d/../one.sub"] = files_["one.sub"];
  const model::Job part = reread(dag["n+pre"]).value().job;
  EXPECT_EQ(shape_of(part), "n+pre n+a<n+pre n+b+pre<n+a n+again+pre<n+a");
  EXPECT_EQ(part.tasks[1].execution.directory, "d");
  EXPECT_THAT(shape_of(reread(part.tasks[3]).value().job), HasSubstr("n+again+again+pre<n+again+a"));
}

TEST_F(LateNodes, APreScriptMayWriteTheFileOrSkipTheNode) {
  const Imported dag("JOB n made.sub\nSCRIPT PRE n write\nPRE_SKIP n 3", files_, "f", true);
  files_["made.sub"] = files_["one.sub"];
  EXPECT_EQ(shape_of(reread(dag["n+pre"]).value().job), "n+pre n<n+pre");
  files_[".pre-skip-1"] = "";
  EXPECT_FALSE(reread(dag["n+pre"]));
}

TEST_F(LateNodes, OnlyTheDispatcherRunsACommandForItems) {
  const std::string text = "executable = go\narguments = $(Item)\nqueue from ls -d x |";
  EXPECT_THAT(Imported(text).notes, HasSubstr("f:3: the output of \"ls -d x\" is not known yet"));
  const Imported job(text, files_, "f", true);
  EXPECT_EQ(reread(job["main+pre"]).value().job.tasks.at(1).command, "exec ./go from ls -d x");
}

TEST_F(LateNodes, AFileThatNothingCouldWriteIsRefusedAtOnce) {
  EXPECT_EQ(refusal_of("JOB n each.sub", files_), "each.sub:3: there is no file \"list\"");
  EXPECT_EQ(refusal_of("SUBDAG EXTERNAL n gone", files_), "f:1: there is no file \"gone\"");
}

}  // namespace
}  // namespace blomers::foreign
