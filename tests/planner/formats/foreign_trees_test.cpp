// WfFormat, DAX and JSDL.
#include "core/file.hpp"
#include "tests/planner/formats/importing.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::foreign {
namespace {

using testing::HasSubstr;

Imported foreign_example(const std::string& name) {
  return Imported(read_text_file(test::source_path("examples/foreign/" + name), mebibytes(1)));
}

std::string jsdl_with(const std::string& description) {
  return "<j:JobDefinition xmlns:j='x'><j:JobDescription>\n" + description +
         "</j:JobDescription></j:JobDefinition>";
}

TEST(WfFormat, TheNewestSchemaJoinsSpecificationAndExecution) {
  const Imported trace = foreign_example("reads.json");
  EXPECT_EQ(trace.notes, "");
  EXPECT_EQ(trace["trim_1"].command, "trim raw.fq");
  const model::Task& task = trace["map_2"];
  EXPECT_TRUE(task.estimate.count() == 300 && task.cores == 4 && task.memory.count == 2'000'000'000);
  EXPECT_EQ(trace.after("map_2"), "trim_1");
  EXPECT_EQ(task.after[0].data, Bytes{4'000'000});
}

TEST(WfFormat, TheMetricsOfSchema16ChangeNothing) {
  std::string text = read_text_file(test::source_path("examples/foreign/reads.json"), mebibytes(1));
  text.replace(text.find("\"1.5\""), 5, "\"1.6\"");
  for (const char* part : {"\"specification\"", "\"execution\""})
    text.insert(text.find('{', text.find(part)) + 1, R"("metrics": {"numberOfTasks": 2},)");
  const Imported trace(text);
  EXPECT_EQ(trace.notes, "");
  EXPECT_TRUE(trace.job == foreign_example("reads.json").job);
}

TEST(OwnFormat, SaysHowToWriteLessThanAndWarnsOfUnknownVariablesInPaths) {
  const auto job = [](const std::string& inside) {
    return "<job name='j'><task name='t'>" + inside + "</task></job>";
  };
  EXPECT_EQ(Imported(job("<command>a && b & c</command>"))["t"].command, "a && b & c");
  for (const char* command : {"a && b < c", "sort <in >out", "cat <<END", "wc <./file", "diff <(a) <(b)"})
    EXPECT_THAT(refusal_of(job(std::string("<command>") + command + "</command>")), HasSubstr("&lt;"))
        << command;
  EXPECT_THAT(refusal_of(job("<command>a</command><needs>")), testing::Not(HasSubstr("&lt;")));
  const std::string sweep = "<sweep name='X' values='1'/>";
  EXPECT_EQ(Imported(job(sweep + "<reads file='$X.${X}$BLOMERS_INDEX$1'/>")).notes, "");
  EXPECT_THAT(Imported(job(sweep + "<writes file='$X_out'/>")).notes, HasSubstr("its files name $X_out"));
}

TEST(WfFormat, OlderSchemasGiveTheSameJob) {
  const auto trace = [](const std::string& version, const std::string& list, const std::string& members,
                        const std::string& size) {
    return Imported(R"({"name": "w", "schemaVersion": ")" + version + R"(", "workflow": {")" + list +
                    R"(": [{"name": "a", "id": "1", )" + members +
                    R"(, "children": ["b"], "files": [{"link": "output", "name": "x", ")" + size +
                    R"(": 70}]},
                    {"name": "b", "files": [{"link": "input", "name": "x"}]}]}})");
  };
  const Imported oldest = trace("1.2", "jobs", R"("runtime": 2e-7, "memory": 3)", "size");
  EXPECT_TRUE(oldest["a"].output.count == 70 && oldest["a"].memory.count == 3000 && oldest.after("b") == "a");
  EXPECT_TRUE(oldest.job == trace("1.3", "tasks", R"("runtime": 2e-7, "memory": 3)", "size").job);
  EXPECT_TRUE(oldest.job ==
              trace("1.4", "tasks", R"("runtimeInSeconds": 2e-7, "memoryInBytes": 3000)", "sizeInBytes").job);
  EXPECT_THAT(trace("1.4", "tasks", R"("gpus": 2)", "size").notes,
              HasSubstr("f:1: \"gpus\" is not supported"));
}

TEST(Dax, ArgumentsProfilesAndFilesAreRead) {
  const Imported dax = foreign_example("stack.dax");
  EXPECT_EQ(dax.notes, "");
  EXPECT_EQ(dax["align1"].command, "/opt/sky/align --in 'raw 1.fits' '--out=aligned.fits' -t 'north field'");
  EXPECT_TRUE(dax["align1"].estimate.count() == 40 && dax["align1"].cores == 2);
  EXPECT_EQ(dax["stack1"].command, "stack >stacked.fits");
  EXPECT_EQ(dax["stack1"].after.at(0).data, Bytes{9'000'000});
}

TEST(Dax, WhatIsNotSupportedIsNamed) {
  const Imported dax(
      "<adag>\n<job id='a' name='x' runtime='-0.5'>\n<profile namespace='hints' "
      "key='site'>y</profile></job>\n<dax id='b' file='z'/>\n<invoke/></adag>");
  for (const char* part :
       {"f:2: a negative run time", "f:3: \"profile hints::site\"", "f:4: a sub-workflow", "f:5: \"invoke\""})
    EXPECT_THAT(dax.notes, HasSubstr(part));
}

TEST(Jsdl, AnApplicationAndItsResourcesMakeOneTask) {
  const Imported sort = foreign_example("sort.jsdl");
  EXPECT_EQ(sort.notes + sort.job.name, "sort groups");
  EXPECT_EQ(sort["main"].command, "/usr/bin/sort -r <groups.txt >sorted.txt");
  EXPECT_TRUE(sort["main"].estimate.count() == 5 && sort["main"].memory == mebibytes(16) &&
              sort["main"].execution.time_limit == Seconds{600});

  const Imported wide(
      jsdl_with("<Application><ApplicationName>Date</ApplicationName></Application><Resources>"
                "<TotalCPUCount><Exact>8.0</Exact></TotalCPUCount><TotalResourceCount><Range><LowerBound>2</"
                "LowerBound></Range></TotalResourceCount>"
                "<CandidateHosts><HostName>n1</HostName><HostName>n2</HostName></"
                "CandidateHosts>\n<CPUArchitecture/></Resources>"));
  EXPECT_TRUE(wide["main"].nodes == 2 && wide["main"].cores == 4 &&
              wide["main"].needs.at(0).names.size() == 2);
  EXPECT_THAT(wide.notes, HasSubstr("is run as \"date\""));
  EXPECT_THAT(wide.notes, HasSubstr("f:3: \"CPUArchitecture\""));
}

TEST(Jsdl, FilesAreStagedAndAResultThatCannotBeSentIsKept) {
  const test::ScratchFolder folder;
  folder.write("far away/source", "data");
  folder.write("result", "kept");
  const std::string far = "file://" + folder.path().string() + "/far%20away/";
  const std::string deleted = "<DeleteOnTermination>true</DeleteOnTermination>";
  const Imported job(jsdl_with("<DataStaging><FileName>it's</FileName>" + deleted + "<Source><URI>" + far +
                               "source</URI></Source><Target><URI>" + far +
                               "target</URI></Target></DataStaging><DataStaging><FileName>result</FileName>" +
                               deleted + "<Target><URI>gsiftp://host/x</URI></Target></DataStaging>"));
  const model::Execution& steps = job["main"].execution;
  const std::string script = "cd '" + folder.path().string() + "'\n" + steps.pre + "\n" + steps.post;
  EXPECT_EQ(test::run({"/bin/sh", "-c", script}, {{"BLOMERS_EXIT=0"}}).status, 0);
  EXPECT_EQ(folder.read("far away/target") + folder.read("result"), "datakept");
  EXPECT_FALSE(std::filesystem::exists(folder / "it's"));
  EXPECT_EQ(test::run({"/bin/sh", "-c", script}, {{"BLOMERS_EXIT=3"}}).status, 3);
  EXPECT_THAT(job.notes, HasSubstr("gsiftp://host/x"));
}

TEST(ForeignTrees, BadInputNamesItsLineAndCause) {
  for (const auto& [text, refusal] : std::vector<std::pair<std::string, std::string>>{
           {R"({"schemaVersion": "2.0", "workflow": {}})", "reads up to 1.6"},
           {R"({"workflow": {}})", "no tasks"},
           {"{\"workflow\": {\"tasks\": [\n{\"name\": \"a\", \"parents\": [\"b\"]}]}}",
            "f:2: there is no task \"b\""},
           {"<adag>\n<job id='a' runtime='1,5'/></adag>", "f:2: run time: \"1,5\" is not a number"},
           {"<adag><job id='a'/>\n<job id='a'/></adag>", "f:2: the name \"a\" is repeated"},
           {"<adag><job id='a'/><child ref='a'><parent ref='a'/></child></adag>", "cycle"},
           {"<JobDefinition/>", "JobDescription is missing"},
           {"pegasus: '5.0'\nname: x", "YAML"}})
    EXPECT_THAT(refusal_of(text), HasSubstr(refusal));
}

}  // namespace
}  // namespace blomers::foreign
