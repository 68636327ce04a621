// Our reading of submit descriptions, beside condor_submit's.
#include <fmt/core.h>

#include "core/file.hpp"
#include "core/process/shell_words.hpp"
#include "core/text.hpp"
#include "planner/import/workflow/shell_text.hpp"
#include "tests/planner/formats/importing.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::foreign {
namespace {

using testing::HasSubstr;

/// What the processes print, as ./record writes it.
std::string our_reading(const std::string& description) try {
  const std::string folder = test::source_path("tests/planner/formats/condor_submit/folder");
  const model::Job job =
      read_job_file("executable = /bin/echo\n" + description, "case.sub", {}, process_context(folder))
          .jobs.at(0);
  std::string script;
  for (const model::Task& task : job.tasks) {
    for (int copy = 0; copy < task.count.value_or(1); ++copy)
      script += fmt::format("printf '> '; (BLOMERS_INDEX={}\n{})\n", copy, task.command);
  }
  script = fmt::format("{{\n{}}} | sed {}", script, quoted_word("s|" + folder + "|FOLDER|g"));
  return test::run({"/bin/sh", "-c", script}).output;
} catch (const InputError&) {
  return "> refused\n";
}

TEST(CondorSubmit, GivesTheSameArgumentsAsWeDo) {
  const std::string all =
      read_text_file(test::source_path("tests/planner/formats/condor_submit/readings.txt"), mebibytes(1));
  int compared = 0;
  for (std::size_t start = all.find("\n\n") + 2; start < all.size(); ++compared) {
    const std::size_t reading = all.find("\n>", start) + 1;
    const std::size_t end = std::min(all.find("\n\n", start), all.size() - 1) + 1;
    const std::string description = all.substr(start, reading - start);
    EXPECT_EQ(our_reading(description), all.substr(reading, end - reading)) << description;
    start = end + 1;
  }
  EXPECT_GT(compared, 60);
}

Imported with_commands(const std::string& commands, const std::string& queue = "queue") {
  return Imported("executable = go\n" + commands + "\n" + queue);
}

TEST(Requests, AreEvaluatedAsForAJobThatHasNotRunYet) {
  for (const auto& [commands, megabytes] : std::initializer_list<std::pair<const char*, int>>{
           {"request_memory = ifThenElse(MemoryUsage =!= undefined, MemoryUsage * 2, 150000)", 150'000},
           {"request_memory = 2 * 1024", 2048},
           {"request_memory = 1.5", 2},
           {"request_memory = 100K", 1},
           {"request_memory = \"2 GB\"", 2048},
           {"RequestMemory = 3G", 3072},
           {"+RequestMemory = 77", 77},
           {"request_cpus = 4\nrequest_memory = RequestCpus * 500", 2000},
           {"+MemoryUsage = 800\nrequest_memory = max({100, MY.MemoryUsage * 3 / 2})", 1200},
           {"request_memory = NumJobStarts > 0 ? RequestMemory * 2 : (MemoryUsage ?: 300)", 300},
           {"request_memory = undefined", 0}}) {
    const Imported job = with_commands(commands + std::string("\n+MaxRuntime = 2 * 60"));
    EXPECT_EQ(job["main"].memory, mebibytes(megabytes)) << commands;
    EXPECT_EQ(job["main"].execution.time_limit, Seconds{120});
    EXPECT_EQ(job.notes, "") << commands;
  }
}

TEST(Requests, MayDifferBetweenProcesses) {
  const Imported job = with_commands("request_cpus = $(Process) + 1\narguments = $$(Cpus)", "queue 3");
  EXPECT_EQ(job["main.2"].cores, 3);
  EXPECT_EQ(job["main.2"].command, "exec ./go 3");
  EXPECT_EQ(with_commands("output = $INT(Process,%05d)", "queue 100000")["main"].count, 100'000);
}

TEST(Requests, ThatCannotBeEvaluatedAreNeverSilent) {
  EXPECT_THAT(
      with_commands("request_memory = MemoryUsage * 2").notes,
      HasSubstr("f:2: \"request_memory = MemoryUsage * 2\" cannot be worked out before the task runs, so "
                "no memory is set aside"));
  EXPECT_THAT(with_commands("request_gpus = unheardOf(1)").notes, HasSubstr("so it gets no GPU"));
  const Imported retried("JOB A {\nexecutable = go\nrequest_memory = 100 * ($(RETRY) + 1)\n}");
  EXPECT_EQ(retried["A"].memory, mebibytes(100));
  EXPECT_THAT(retried.notes, HasSubstr("f:3: $(RETRY) counts as 0"));
  for (const char* bad : {"2 GB * 2", "2G # a comment", "-5", "1e30", "(1"})
    EXPECT_THAT(refusal_of(fmt::format("executable = go\nrequest_memory = {}\nqueue", bad)),
                testing::StartsWith("f:2: "));
}

TEST(Requests, IncludeGpusAndALimitOnRunningProcesses) {
  const Imported job =
      with_commands("request_gpus = 1 + 1\ngpus_minimum_memory = 8G\nmax_materialize = 5\nretry_until = 7",
                    "queue 9 in (a b)");
  const model::Task& task = job["main.1"];
  EXPECT_TRUE(task.needs.at(0).amount == 2 && task.needs[0].gpu.memory == gibibytes(8));
  EXPECT_TRUE(task.max_running == 5 && !task.category.empty() && task.category == job["main.0"].category);
  EXPECT_TRUE(task.execution.retries == 2 && task.execution.no_retry_exit == 7);
}

TEST(Submit, GetenvChoosesAmongTheVariables) {
  const auto names = [](const std::string& list) {
    const Imported imported = with_commands("getenv = " + list);
    std::string text;
    for (const model::Variable& variable : imported.job.environment.variables()) text += variable.name + " ";
    return text;
  };
  EXPECT_EQ(names("True"), "CONDA_PREFIX PATH PYTHONPATH ");
  EXPECT_EQ(names("false"), "");
  EXPECT_EQ(names("!path, P*"), "PYTHONPATH ");
  EXPECT_EQ(names("!PATH"), "CONDA_PREFIX PYTHONPATH ");
  EXPECT_EQ(names("*conda*;Path"), "CONDA_PREFIX PATH ");
}

TEST(Submit, IsQuietAboutTheLogButNotAboutAMacroThatItLacks) {
  EXPECT_EQ(with_commands("log = $(name).log\nname = x\nstream_output = true\n+MaxRuntime = 5").notes, "");
  EXPECT_THAT(
      with_commands("arguments = $(DAGManJobId) $(OPSYSANDVER)").notes,
      testing::AllOf(HasSubstr("f:2: $(DAGManJobId) has no value here"), HasSubstr("$(OPSYSANDVER)")));
}

TEST(Dagman, ClustersDifferBetweenNodesAndSubmissions) {
  const Imported dag(
      "JOB A s\nJOB B s",
      {{"s",
        "executable = /bin/echo\narguments = $(JobId) $(DAGManJobId) $(SUBMIT_FILE) $(SUBMIT_TIME)\nqueue"}});
  const auto output = [&](const std::string& node, const std::string& submitted) {
    return test::run({"/bin/sh", "-c", dag[node].command}, {{"BLOMERS_SUBMITTED=" + submitted}}).output;
  };
  EXPECT_EQ(output("A", "1800000000000070"), "71.0 70 s 1800000000\n");
  EXPECT_EQ(output("B", "1800000000000070"), "72.0 70 s 1800000000\n");
  EXPECT_EQ(output("A", "1800000001000070"), "1000071.0 1000070 s 1800000001\n");
}

}  // namespace
}  // namespace blomers::foreign
