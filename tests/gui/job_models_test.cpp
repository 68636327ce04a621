// What a job's page and forms make of their data.
#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/json.hpp"
#include "gui/requests/job_file.hpp"
#include "gui/requests/job_queries.hpp"
#include "gui/requests/task_output.hpp"
#include "planner/formats/jobs.hpp"
#include "tests/support/folder.hpp"

namespace blomers::gui {
namespace {

model::Job job_defined_as(const std::string& xml) {
  return formats::read_jobs(xml, "test.xml", Timestamp{}).front();
}

std::string line_of(const Row& row) {
  QStringList texts;
  for (const Cell& cell : row.cells) texts << cell.text;
  return texts.join('|').toStdString();
}

std::string states_of(const std::vector<TaskRun>& runs) {
  QStringList texts;
  for (const TaskRun& run : runs) texts << run.task + ' ' + task_row(run, 100).cells[1].text;
  return texts.join('|').toStdString();
}

TEST(JobTasks, ListFailuresFirstAndThenWhatHasNotStarted) {
  const model::Job definition = job_defined_as("<job name='j'><task name='t' count='5'/></job>");
  const JobTasks tasks = read_tasks(parse_json(R"({
    "runs": [{"task": "t[0]", "state": "done", "nodes": ["n"], "start": 0, "end": 50},
             {"task": "t[1]", "state": "running", "nodes": ["n"], "start": 50, "end": 200},
             {"task": "t[2]", "state": "failed", "nodes": ["n"], "start": 1, "end": 2}],
    "attempts": [{"task": "t[0]"}, {"task": "t[0]"}, {"task": "t[2]", "summary": "exited with status 3"}]})"));
  EXPECT_EQ(
      states_of(list_tasks({.state = "running", .tasks = 5, .held_tasks = {"t[4]"}}, &definition, tasks, {})),
      "t[2] ✕ exited with status 3|t[1] ● running|t[4] ▲ held|t[0] ✓ done (attempt 2)|t[3] waiting");
}

TEST(JobTasks, OfALargeJobComeFromItsLatestAttemptsOrByName) {
  const model::Job definition = job_defined_as("<job name='j'><task name='t' count='900000'/></job>");
  const JobTasks tasks = read_tasks(parse_json(R"({"failed": 0, "attempts": [
    {"task": "t[7]", "outcome": "exited", "exit": 1, "nodes": ["n"], "given": 1},
    {"task": "t[7]", "outcome": "exited", "exit": 0, "nodes": ["n"], "started": 5, "real_seconds": 2}]})"));
  const QueuedJob job{.state = "running", .tasks = 900'000};
  EXPECT_EQ(states_of(list_tasks(job, &definition, tasks, {})), "t all its copies|t[7] ✓ done (attempt 2)");
  EXPECT_EQ(states_of(list_tasks(job, &definition, tasks, "t[123]")),
            "t[7] ✓ done (attempt 2)|t[123] waiting");
}

TEST(JobTasks, CompareWhatWasAskedWithWhatWasUsed) {
  const model::Job definition =
      job_defined_as("<job name='j'><task name='t' count='3' estimate='1m' cores='4' memory='8GiB'/></job>");
  const auto ended = [](const char* task, double seconds, double memory) {
    return TaskRun{.task = task,
                   .state = "done",
                   .start = 0,
                   .end = seconds,
                   .attempts = 1,
                   .cpu_seconds = seconds,
                   .memory = memory * (1 << 30)};
  };
  EXPECT_EQ(
      line_of(
          use_rows(definition, {ended("t[0]", 40, 1), ended("t[1]", 50, 2), ended("t[2]", 300, 1)}).at(0)),
      "t|3|50s of 1m|1 of 4|2 GiB of 8 GiB|ask for less memory; ask for fewer cores");
}

TEST(JobProgress, SaysHowTheEndComparesWithThePromiseAndTheDeadline) {
  JobProgress progress{{.state = "done", .tasks = 2, .done = 2, .end = 900, .deadline = 600, .late = true},
                       Promise{0, 200, {100, 300}}};
  EXPECT_EQ(job_state_cell(progress.job).text, "▲ done, 5m late");
  EXPECT_TRUE(describe_progress(progress, 900).endsWith(", 5m after its deadline."));
  EXPECT_TRUE(describe_promise(progress, 900).endsWith("It ended 10m later."));
  progress.job.end = 250;
  EXPECT_TRUE(describe_promise(progress, 900).endsWith("That promise was kept."));
}

TEST(JobForm, GivesTheJobThatItsFieldsDescribe) {
  const test::ScratchFolder folder;
  folder.write("a.scan", "");
  folder.write("b.scan", "");
  const auto read = [&](FormFields fields) {
    fields.insert({{"command", " /usr/bin/fit \"$F\" "}, {"directory", to_qt(folder.path().string())}});
    return formats::job_from_json(read_job_form(fields, Timestamp{}).params->at("jobs").at(0));
  };
  const FormFields asked{
      {"memory", "4 GiB"}, {"gpus", "2"}, {"needs", "blender>=3.4; node=n1,n2"}, {"estimate", "1m 30s"}};
  FormFields fields{{"sweep", "F=*.scan; N=1..3; W=a b"}, {"deadline", "+1h"}};
  fields.insert(asked);
  const model::Job job = read(fields);
  EXPECT_EQ(job.name, "fit");
  EXPECT_EQ(job.deadline, Timestamp{} + Seconds{3600});
  EXPECT_EQ(model::copy_count(job.tasks.at(0)), 12);
  for (const auto& [field, text] : asked.asKeyValueRange())
    EXPECT_EQ(fields_of(job.tasks[0]).value(field), text);
  EXPECT_EQ(model::copy_count(read({{"sweep", "7"}}).tasks.at(0)), 7);
  for (const FormFields& bad :
       {FormFields{{"sweep", "many"}}, {{"sweep", "F=*.none"}}, {{"memory", "4"}}, {{"needs", ">=2"}}})
    EXPECT_THROW(read(bad), InputError) << bad.first().toStdString();
}

TEST(JobForm, SendsOnlyWhatWasChanged) {
  EXPECT_EQ(changes_between({{"cores", "1"}, {"memory", "1 GiB"}, {"retries", ""}},
                            {{"cores", " 1"}, {"memory", ""}, {"retries", "2"}}, Timestamp{}),
            parse_json(R"({"memory": null, "retries": "2"})"));
}

TEST(TaskOutput, IsReadAsATerminalShowsItOrSaysWhereItIs) {
  const test::ScratchFolder folder;
  TaskRun run{.task = "t", .state = "done", .attempts = 1};
  EXPECT_TRUE(read_output(run, Stream::output, {}).notice.contains("Only the job's owner"));
  run.files = {"desk", to_qt(folder / "job/1.out"), to_qt(folder / "job/1.err")};
  EXPECT_TRUE(read_output(run, Stream::output, {}).notice.endsWith("/1.out on desk."));
  folder.write("job/1.pre.err", "first\n");
  folder.write("job/1.err", "10%\r\x1b[31m99%\x1b[0m\r\noops");
  EXPECT_EQ(read_output(run, Stream::errors, {}).text, "first\n99%\noops");
  EXPECT_EQ(read_output(run, Stream::output, {}).notice, "");  // an empty output has no file
}

TEST(TaskOutput, OfAnySizeIsFollowedByItsEnd) {
  const test::ScratchFolder folder;
  const TaskRun run{.state = "running", .attempts = 1, .files = {"desk", to_qt(folder / "1.out")}};
  std::string text;
  const auto read_after = [&](int lines, const TaskOutput& before) {
    while (lines-- > 0) text += std::string(99, 'x') + '\n';
    folder.write("1.out", text);
    return read_output(run, Stream::output, before);
  };
  const TaskOutput first = read_after(30'000, {});
  EXPECT_LE(first.text.size(), 1 << 20);
  EXPECT_TRUE(first.notice.endsWith("1.out"));
  EXPECT_EQ(read_after(10, first).text.size(), first.text.size() + 1000);
  EXPECT_LE(read_after(20'000, first).text.size(), 1 << 20);
}

}  // namespace
}  // namespace blomers::gui
