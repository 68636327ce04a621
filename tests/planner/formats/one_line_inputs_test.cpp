// CSV sweeps, files of commands, indices and arguments, as people write them.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "core/json.hpp"
#include "planner/formats/commands.hpp"
#include "planner/formats/csv_sweep.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/import/command_list.hpp"

namespace blomers::formats {
namespace {

using foreign::InputKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

InputKind kind_of_text(std::string_view text, const std::string& file = "list") {
  return foreign::recognise_input(text, file,
                                  [](const std::string& name) { return name == "gzip" || name == "dot"; });
}

TEST(CsvSweep, ReadsWhatSpreadsheetsWrite) {
  const std::vector<model::Parameter> expected{{"input_file", {"a b.txt", "say \"hi\",\nthen; go"}},
                                               {"rate", {"0,5", ""}, true}};
  for (const char* text :
       {"input file;rate;;\n a b.txt ;0,5;;\n;;;\n\"say \"\"hi\"\",\nthen; go\";;;\n",
        "\nsep=,\n\"input-file\", \"rate\"\na b.txt,\"0,5\"\n\n\"say \"\"hi\"\",\nthen; go\",",
        "input_file\trate\na b.txt\t0,5\n\"say \"\"hi\"\",\nthen; go\"\t\n"})
    EXPECT_EQ(read_csv_sweep(text, "f"), expected) << text;
}

TEST(CsvSweep, NamesTheLineOfAFault) {
  for (const auto& [text, message] :
       {std::pair{"a,b\n1,2\n3\n", "f:3: the row has 1 cell, but the first names 2 columns"},
        {"a,b\n\"1\n\",2\n3,4,5", "f:4: the row has 3 cells"},
        {"a,b\n1,\"2\n", "f:2: a quote is not closed"},
        {"1,2\n3,4\n", "f:1: the first row must name the columns"},
        {"a,a\n1,2\n", "two columns are named"},
        {"PATH\nx\n", "would hide every program"},
        {"a,b\n", "no row below"}})
    EXPECT_THAT([csv = text] { read_csv_sweep(csv, "f"); }, ThrowsMessage<InputError>(HasSubstr(message)));
}

RC_GTEST_PROP(CsvSweep, GivesBackAnyQuotedCells, ()) {
  const auto cell = rc::gen::container<std::string>(rc::gen::elementOf(std::string(",;\t\n\" ab")));
  const auto rows = *rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(cell));
  std::string text = "key,value\n";
  for (const std::string& row : rows) {
    text += "k,\"";
    for (const char letter : row) text.append(letter == '"' ? 2 : 1, letter);
    text += "\"\n";
  }
  RC_ASSERT(read_csv_sweep(text, "f").at(1).values == rows);
}

RC_GTEST_PROP(Indices, ReadBackAsWritten, ()) {
  const auto chosen = *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 40)));
  const std::set<int> distinct(chosen.begin(), chosen.end());
  const std::vector<int> indices(distinct.begin(), distinct.end());
  RC_ASSERT(parse_indices(format_indices(indices)) == indices);
}

TEST(Indices, RefuseWhatIsNoList) {
  EXPECT_THAT(parse_indices("20, 1-9:4"), ElementsAre(1, 5, 9, 20));
  for (const char* text : {"", "9-1", "1-9:0", "-1", "1-", "a", "0-2000000", "1-99999999999"})
    EXPECT_THROW(parse_indices(text), InputError) << text;
}

TEST(CommandList, SkipsCommentsAndJoinsContinuedLines) {
  EXPECT_THAT(foreign::read_command_list(
                  "# one a line\n\n  gzip a # b  \ngzip \\\n  c\necho d\\\\\necho e\\ \n", "f"),
              ElementsAre("gzip a # b", "gzip   c", "echo d\\\\", "echo e\\ "));
  EXPECT_THROW(foreign::read_command_list("# nothing\n", "f"), InputError);
}

TEST(CommandList, IsToldFromScriptsJobFilesAndStrayText) {
  for (const char* text : {"gzip a\nmissing b\n", "dot -Tpng a.dot\n", "X=1 gzip a", "[ -f a ] && gzip a",
                           "cd a && gzip b", "./mine 1"})
    EXPECT_EQ(kind_of_text(text), InputKind::commands) << text;
  for (const char* text :
       {"<job/>", "{\"name\": ", "JOB a a.sub\n", "executable = gzip\nqueue\n",
        "Dear Ann,\ngzip is fine.\nYours\n", "#!/bin/sh\n#SBATCH -n 1\n", "3 3\n0 1 2\n", ""})
    EXPECT_EQ(kind_of_text(text), InputKind::job_file) << text;
  EXPECT_EQ(kind_of_text("#!/usr/bin/env python3\nqueue = 1\n"), InputKind::script);
  EXPECT_EQ(kind_of_text("cd a\ngzip b\n", "steps.sh"), InputKind::script);
  for (const char* text : {"gzip a\ncd b\ngzip c\n", "gzip a\nX=1\n", "for x in a; do gzip $x\ndone\n"})
    EXPECT_THAT([text] { kind_of_text(text); }, ThrowsMessage<InputError>(HasSubstr("list:2: "))) << text;
}

TEST(Arguments, StayLiteralButForASweepsPlaceholders) {
  const std::vector<model::Parameter> sweep{{"N", {"1"}}};
  const std::vector<std::string> words{"a b", "", "x{N}.{M}", "{N}", "${N}", "it's"};
  EXPECT_EQ(program_command(words, sweep), R"(exec 'a b' '' x"${N}"'.{M}' "${N}" '${N}' 'it'\''s')");
  EXPECT_EQ(script_command("#! /usr/bin/env  -S python3 -u \nx", {}),
            R"(exec /usr/bin/env '-S python3 -u' "$BLOMERS_SCRIPT")");
}

TEST(JobOptions, SurviveBeingStored) {
  const model::Job job =
      read_jobs(R"(<job name="j" umask="027" complete-env="true" hold="true" singleton="true">
    <env name="BASH_FUNC_f%%" value="() { :; }"/><after job="12" on="start" task="t[1]"/><after job="other" each="true"/>
    <notify to="ann" on="failure"/>
    <task name="t" indices="3,9" stdin="in" stdout="%j.out" stderr="err" append="true" shell="bash">
      <script>echo</script><arg>{A}</arg><sweep name="A" values="1 2"/><sweep name="B" values="3 4" zip="true"/>
    </task></job>)",
                "f", Timestamp{})
          .front();
  EXPECT_EQ(job.umask, 027);
  EXPECT_EQ(job.after_jobs.at(0).job, 12);
  EXPECT_EQ(model::copy_name(job.tasks[0], 1), "t[9]");
  EXPECT_THAT(model::sweep_positions(job.tasks[0], 1), ElementsAre(1, 1));
  EXPECT_EQ(job.tasks[0].command, R"(exec bash "$BLOMERS_SCRIPT" "${A}")");
  EXPECT_EQ(job_from_json(job_to_json(job)), job);
}

}  // namespace
}  // namespace blomers::formats
