#include <rapidcheck/gtest.h>

#include <csignal>
#include <set>

#include "planner/import/batch_script.hpp"
#include "planner/model/gpus.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"
#include "tests/planner/formats/importing.hpp"

namespace blomers::slurm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

/// On two nodes of 4 cores at "lyon", and one of 16 of which others use 13.
foreign::Import read_on_pool(const std::string& directives,
                             const std::vector<model::Variable>& variables = {}) {
  const auto nodes = [] {
    return std::vector<NodeSize>{{"n1", "lyon", 4, 4, gibibytes(8)},
                                 {"n2", "lyon", 4, 4, gibibytes(8)},
                                 {"big", "", 16, 3, gibibytes(64)}};
  };
  return foreign::read_batch_script(
      {"#!/bin/sh\n#SBATCH " + directives + "\ntrue\n", "job.sh"},
      {.user = "ann", .directory = "/work", .variables = variables, .nodes = nodes});
}

model::Task task_on_pool(const std::string& directives) {
  return read_on_pool(directives).jobs.at(0).tasks.at(0);
}

std::string shape_on_pool(const std::string& directives) {
  const model::Task task = task_on_pool(directives);
  return std::to_string(task.nodes) + "x" + std::to_string(task.cores) + " " + memory_text(task.memory);
}

TEST(SlurmValues, TimeLimitsAreWholeMinutes) {
  const std::map<std::string, double> minutes{{"90", 90},    {"1:30", 2},      {"1:30:00", 90},
                                              {"1-2", 1560}, {"1-2:03", 1563}, {"0-0:0:1", 1}};
  for (const auto& [text, expected] : minutes)
    EXPECT_EQ(parse_time_limit(text), Seconds{expected * 60}) << text;
  for (const char* text : {"0", "UNLIMITED", "infinite"})
    EXPECT_EQ(parse_time_limit(text), std::nullopt) << text;
  for (const char* text : {"", "1h", "1:", "-2", "1:2:3:4", "99999999999999999999"})
    EXPECT_THROW(parse_time_limit(text), InputError) << text;
}

TEST(SlurmValues, SizesCountInPowersOf1024) {
  const std::map<std::string, int> mib{{"100", 100},  {"1025K", 2},   {"4g", 4096},
                                       {"4GB", 4096}, {"1.5G", 1536}, {"1T", 1 << 20}};
  for (const auto& [text, expected] : mib) EXPECT_EQ(parse_memory(text), mebibytes(expected)) << text;
  for (const char* text : {"", "G", "-1", "4X", "4Gs", "9999P"})
    EXPECT_THROW(parse_memory(text), InputError) << text;
}

TEST(SlurmValues, ATimeOfDayIsTheNextOneUnlessItIsAQuery) {
  const Timestamp now = parse_timestamp("2027-03-10 14:00");
  const std::map<std::string, std::string> moments{
      {"now+90", "2027-03-10T14:01:30"},   {"now+2hours", "2027-03-10T16:00:00"},
      {"4PM", "2027-03-10T16:00:00"},      {"noon", "2027-03-11T12:00:00"},
      {"tomorrow", "2027-03-11T00:00:00"}, {"2027-04-01T08:30", "2027-04-01T08:30:00"},
      {"04/02/28", "2028-04-02T00:00:00"}, {"0402", "2027-04-02T00:00:00"}};
  for (const auto& [text, expected] : moments)
    EXPECT_EQ(moment_text(parse_moment(text, now)), expected) << text;
  EXPECT_EQ(moment_text(parse_moment("09:00", now, Tense::past)), "2027-03-10T09:00:00");
  EXPECT_THROW(parse_moment("soon", now), InputError);
}

TEST(SlurmValues, ASignalThatIsDueAtOnceLeavesTimeForATrap) {
  EXPECT_EQ(parse_end_signal("B:SIGUSR1@20").number, SIGUSR1);
  EXPECT_EQ(parse_end_signal("B:10@20").delay(Seconds{60}), Seconds{40});
  EXPECT_EQ(parse_end_signal("USR2@90").delay(Seconds{60}), Seconds{30});
}

RC_GTEST_PROP(SlurmRanges, AnArrayIsReadAsItIsWritten, ()) {
  const auto indices = *rc::gen::nonEmpty(rc::gen::container<std::set<int>>(rc::gen::inRange(0, 500)));
  const ArrayRange array{{indices.begin(), indices.end()}, *rc::gen::inRange(0, 3)};
  const ArrayRange read = parse_array(array_text(array));
  RC_ASSERT(read.indices == array.indices);
  RC_ASSERT(read.max_running == array.max_running);
}

RC_GTEST_PROP(SlurmRanges, AHostListIsReadAsItIsWritten, ()) {
  const auto name = rc::gen::map(rc::gen::container<std::string>(rc::gen::elementOf(std::string("n0019-"))),
                                 [](const std::string& text) { return "n" + text.substr(0, 3); });
  const auto names = *rc::gen::container<Words>(name);
  RC_ASSERT(expand_hosts(compress_hosts(names)) == names);
}

TEST(SlurmIdentity, ReferencesAndPatterns) {
  const std::vector<JobReference> references = parse_job_references("7,12_[4-6,9%2] 13_2.batch");
  ASSERT_EQ(references.size(), 3U);
  EXPECT_THAT(references[1].indices, ElementsAre(4, 5, 6, 9));
  EXPECT_EQ(references[2].step, "batch");
  const PatternValues values{13, 12, 4, "%j", "ann", "n1.lyon"};
  EXPECT_EQ(expand_pattern("%A_%3a-%j-%x-%N-%s-%%-%z%", values), "12_004-13-%j-n1-batch-%-%z%");
  EXPECT_EQ(expand_pattern("a\\%j", values), "a%j");
}

TEST(SlurmScript, TasksTakeTheFewestNodesThatHaveRoomNow) {
  EXPECT_EQ(shape_on_pool("-n 4"), "1x4 0");
  EXPECT_EQ(shape_on_pool("-n 7 --mem-per-cpu=1G"), "2x4 4G");
  EXPECT_EQ(shape_on_pool("-n 14"), "1x14 0");
  EXPECT_EQ(shape_on_pool("-n 6 -N 1"), "1x6 0");
  EXPECT_EQ(shape_on_pool("-n 3 --ntasks-per-node=1 -c 2 --mem=500"), "3x2 500M");
  EXPECT_EQ(shape_on_pool("--exclusive"), "1x4 0");
  EXPECT_THAT([] { read_on_pool("-N 2 -c 5"); },
              ThrowsMessage<InputError>(HasSubstr("2 nodes with 5 cores")));
}

TEST(SlurmScript, GpusInEveryForm) {
  for (const char* form :
       {"--gres=gpu:a100:2", "-G a100:4 -N 2", "--gpus-per-node=a100:2", "--gpus-per-task=a100:1 -n 2"}) {
    const model::Task task = task_on_pool(form);
    ASSERT_EQ(model::gpu_count(task), 2) << form;
    EXPECT_THAT(model::gpu_need(task)->gpu.models, ElementsAre("a100")) << form;
  }
  EXPECT_EQ(shape_on_pool("--gres=gpu:2 --cpus-per-gpu=2 --mem-per-gpu=3G"), "1x4 6G");
}

TEST(SlurmScript, NodesByNameAndLocation) {
  EXPECT_THAT(task_on_pool("-x n[1-2]").needs.at(0).names, ElementsAre("big"));
  EXPECT_THAT(task_on_pool("-p gpu,lyon").needs.at(0).names, ElementsAre("lyon"));
  EXPECT_EQ(shape_on_pool("-w n[1-2]"), "2x1 0");
}

TEST(SlurmScript, VariablesOverrideTheScript) {
  const foreign::Import read =
      read_on_pool("--mem-per-cpu=1G -c 2 -J a", {{"SBATCH_MEM_PER_NODE", "100"}, {"SBATCH_JOB_NAME", "b"}});
  EXPECT_EQ(read.jobs.at(0).name, "b");
  EXPECT_EQ(read.jobs.at(0).tasks.at(0).memory, mebibytes(100));
  EXPECT_THAT(read.notes, IsEmpty());
}

TEST(SlurmScript, NoOptionIsDroppedSilently) {
  for (const char* option : {"--constraint=avx", "--qos=high", "--reservation=r", "--partition=gpu",
                             "--hint=nomultithread", "--mem=0", "--dependency=after:1+5",
                             "--mail-type=TIME_LIMIT", "--no-requeue", "--export-file=f", "--wait"})
    EXPECT_THAT(read_on_pool(option).notes, ElementsAre(HasSubstr(std::string("job.sh:2: ") + option)))
        << option;
  EXPECT_THAT(foreign::Imported("#!/bin/sh\n#SBATCH -c 2\ntrue\n#SBATCH -c 3\n").notes,
              HasSubstr("f:4: #SBATCH lines after"));
}

TEST(SlurmScript, ErrorsNameTheLine) {
  const std::map<std::string, std::string> errors{
      {"--tim=1", "f:2: option '--tim=1' is ambiguous"}, {"--time", "f:2: option '--time' requires"},
      {"-t 1h", "f:2: Invalid --time specification"},    {"-J a b", "f:2: Invalid directive"},
      {"-J 'a", "f:2: a quote is not closed"},           {"hetjob", "f:2: heterogeneous"}};
  for (const auto& [directive, error] : errors)
    EXPECT_THAT(foreign::refusal_of("#!/bin/sh\n#SBATCH " + directive + "\n"), HasSubstr(error));
}

}  // namespace
}  // namespace blomers::slurm
