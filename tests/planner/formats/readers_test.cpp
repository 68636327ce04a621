#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/plans/plan_exports.hpp"
#include "planner/formats/plans/plan_json.hpp"
#include "planner/formats/pools/benchmarks.hpp"
#include "planner/formats/pools/pools.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::formats {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using On = model::Dependency::On;

constexpr Timestamp now = from_unix_seconds(1'800'000'000);

struct BadInput {
  std::string text;
  int line;
  std::string cause;
};

void expect_refusals(const std::function<void(const std::string&)>& read,
                     const std::vector<BadInput>& inputs) {
  for (const BadInput& input : inputs) {
    try {
      read(input.text);
      ADD_FAILURE() << "accepted " << input.text;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), StartsWith(fmt::format("f:{}: ", input.line))) << input.text;
      EXPECT_THAT(error.what(), HasSubstr(input.cause));
    }
  }
}

/// The tasks start on line 3.
std::string job_of(const std::string& tasks) {
  return "<jobs>\n<job name='j'>\n" + tasks + "\n</job>\n</jobs>";
}

std::string task_with(const std::string& attributes, const std::string& parts = "") {
  return job_of("<task name='a' estimate='1s' " + attributes + ">" + parts + "</task>");
}

std::vector<model::Job> example_jobs(const std::string& name) {
  return read_jobs(read_text_file(test::source_path("examples/" + name), max_input_size), name, now);
}

TEST(Jobs, XmlAndJsonGiveTheSameValues) {
  const std::vector<model::Job> jobs = example_jobs("film.xml");
  EXPECT_TRUE(jobs == example_jobs("film.json"));
  EXPECT_EQ(jobs.at(0).priority, 5);
  EXPECT_TRUE(jobs[0].start == now + Seconds{600} && jobs[0].deadline == now + Seconds{8 * 3600});
  const model::Task& render = jobs[0].tasks.at(1);
  EXPECT_EQ(render.count, 200);
  EXPECT_EQ(render.estimate.count(), 90);
  EXPECT_EQ(render.memory, gibibytes(4));
  EXPECT_EQ(render.after.at(0).task, "prepare");
  EXPECT_EQ(render.needs.at(0).versions, ">=3.4");
  EXPECT_EQ(render.command, R"(blender -b film.blend -f "$BLOMERS_INDEX")");
}

TEST(Jobs, JsonMayHaveCommentsAndALastComma) {
  const std::string text = R"(// it's "one"
      {"name": "a\"//b,]", /* none
      yet */ "tasks": [{"name": "t",}, // the last
      ],})";
  EXPECT_EQ(read_jobs(text, "f", now).at(0).name, "a\"//b,]");
  expect_refusals([](const std::string& bad) { read_jobs(bad, "f", now); },
                  {{"/* a\nb */ {\n\"name\" 1}", 3, "broken JSON"},
                   {"// a\n5", 2, "must follow"},
                   {"/* a", 1, "must follow"},
                   {"```json\n{}", 1, "Markdown"}});
}

TEST(Jobs, ABetterClassOutranksAnyPriority) {
  const std::vector<model::Job> jobs = read_jobs(
      "<jobs><job name='a' class='best_effort' priority='1000000' stay='yes'><task name='t'/></job>"
      "<job name='b' priority='-1000000'><task name='t'/></job></jobs>",
      "f", now);
  EXPECT_LT(model::rank_of(jobs[0]), model::rank_of(jobs[1]));
  EXPECT_TRUE(jobs[0].stay && job_from_json(job_to_json(jobs[0])) == jobs[0]);
}

TEST(Jobs, BadInputNamesItsLineAndCause) {
  const std::string a = "<task name='a' estimate='1s'/>\n";
  expect_refusals(
      [](const std::string& text) { read_jobs(text, "f", now); },
      {{"", 1, "empty"},
       {"\n10 5", 2, "neither XML nor JSON"},
       {"<pool/>", 1, "not a job file"},
       {"<job name='j' class='Guaranteed'/>", 1, "needs a deadline"},
       {"<job name='j' class='gold'/>", 1, "not one of standard, guaranteed, best-effort"},
       {"<jobs version='2' new='x'/>", 1, "too new"},
       {job_of("<task name='a' estimate='1s'>"), 4, "broken XML"},
       {job_of(a) + "\n<jobs/>", 7, "second root"},
       {"<!DOCTYPE jobs [<!ENTITY a 'b'>]><jobs/>", 1, "entities"},
       {task_with("\nmemroy='1GiB'"), 4, R"(unknown field "memroy"; did you mean "memory"?)"},
       {task_with("cores='1'\ncores='2'"), 4, "twice"},
       {task_with("memory='-1GiB'"), 3, "negative"},
       {task_with("disk='512'"), 3, "no unit"},
       {task_with("count='0'"), 3, "whole number"},
       {task_with("cores='8-2'"), 3, "range"},
       {task_with("command='a&#0;b'"), 3, "null"},
       {task_with("", "echo hi"), 3, "stray text"},
       {task_with("", "\n<needs software='x' site='y'/>"), 4, "exactly one"},
       {task_with("", "<divide units='2000000' rule='self-scheduling'/>"), 3, "limit"},
       {task_with("", "<sweep name='F' files='*'/>"), 3, "cannot see your files"},
       {task_with("", "<env name='1x' value=''/>"), 3, "variable"},
       {task_with("after='a'"), 3, "cycle"},
       {job_of("<task estimate='1s'/>"), 3, R"("name" is missing)"},
       {job_of(a + a), 4, "first used on line 3"},
       {job_of(a + "<task name='b' estimate='1s' after='a c'/>"), 4, R"("c" is missing)"},
       {job_of(a + "<task name='b' estimate='1s' after='a' after-end='a'/>"), 4, "two conditions"},
       {job_of("<task name='z' estimate='1s' after='a'/>\n<task name='a' estimate='1s' after='b'/>"
               "<task name='b' estimate='1s' after='a'/>"),
        4, R"("a" after "b" after "a")"},
       {job_of("<task name='a' estimate='1s' count='2'/>\n<task name='a[1]' estimate='1s'/>"), 4, "copies"},
       {job_of("<loop max='2' until='a'>" + a + "<task name='b' estimate='1s'/></loop>"), 3,
        "before the check"},
       {"<jobs><job name='j'>" + a + "</job><job name='j'>" + a + "</job></jobs>", 2, "repeated"},
       {"<job name='j' start='+2h' deadline='+1h'/>", 1, "before the start"},
       {"{\"jobs\": [\n{\"name\": \"j\",,}]}", 2, "broken JSON"},
       {"{\"name\": \"j\", \"tasks\": [\n{\"name\": \"a\",\n\"estimate\": 90\n}]}", 3, "no unit"},
       {"{\"name\": \"j\", \"tasks\": [\n{\"name\": \"a\", \"estimate\": \"1s\", \"after\": [\n\"x\"]}]}", 3,
        "missing"},
       {"{\"jobs\": [{\"name\": \"j\",\n\"taks\": []}]}", 2, "unknown field"},
       {std::string(5000, '['), 1, "list within a list"}});
}

TEST(Jobs, EveryFieldSurvivesBeingStored) {
  const model::Job job =
      read_jobs(
          R"(<job name=" a &lt;b&gt; é " user="u" priority="-2" start="2027-01-31T18:00:00.25Z" directory="/x">
      <task name="one, two" estimate="0.1s" cores="2-8" serial="10%" nodes="2" disk="3kB" output="0">
        <needs site="New York, lyon"/><needs resource="gpu" amount="2"/><prefers node="n1 n2"/>
        <divide units="99" rule="trapezoid" chunk="2" workers="3" overhead="1ms"/><writes file="o" size="1MiB"/>
      </task>
      <task name="b" estimate="1m" time-limit="1h" memory-limit="1G" retries="2" backoff="3s" memory-growth="1.5"
            no-retry-exit="7" restartable="yes" may-fail="true" signal="sigusr1" grace="1m" directory="d">
        <sweep name="N" range="08..10"/><sweep name="W"><value>a b</value><value/></sweep>
        <env name="E" value=""/><reads file="${N}.in"/><pre>p</pre><post>q</post><command><![CDATA[a < b]]></command>
      </task>
      <task name="c" estimate="1m" after-failure="b"><input from="one, two" size="5B"/></task></job>)",
          "f", now)
          .at(0);
  EXPECT_THAT(job.tasks[0].needs[0].names, ElementsAre("New York", "lyon"));
  EXPECT_EQ(job.tasks[1].count, 6);
  EXPECT_THAT(job.tasks[1].sweep[0].values, ElementsAre("08", "09", "10"));
  EXPECT_EQ(job.tasks[1].execution.signal, "USR1");
  EXPECT_EQ(job.tasks[1].command, "a < b");
  EXPECT_TRUE(job_from_json(job_to_json(job)) == job);
}

TEST(Jobs, AnyNameAndAmountSurviveBeingStored) {
  EXPECT_TRUE(rc::check([](std::uint32_t milliseconds, std::uint32_t bytes) {
    const std::string name = "x" + *rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127)) + "x";
    const model::Job job{
        .name = name,
        .deadline = from_unix_seconds(milliseconds / 1000.0),
        .tasks = {{.name = name, .estimate = Seconds{milliseconds / 7.0}, .memory = {bytes}, .command = name},
                  {.name = "next", .after = {{name, Bytes{bytes}, On::end}}}}};
    RC_ASSERT((job_from_json(job_to_json(job)) == job));
  }));
}

TEST(Jobs, LoopsAreUnrolled) {
  const model::Job job = read_jobs(job_of(R"(<loop max="2" until="check"><task name="work" estimate="1s"/>
      <task name="check" after="work" estimate="1s"/></loop><task name="end" after="work check" estimate="1s"/>)"),
                                   "f", now)
                             .at(0);
  std::vector<std::string> tasks;
  for (const model::Task& task : job.tasks) {
    tasks.push_back(task.name + (task.execution.may_fail ? "?" : ""));
    for (const model::Dependency& after : task.after)
      tasks.back() += fmt::format(" {}:{}", static_cast<int>(after.on), after.task);
  }
  EXPECT_THAT(tasks, ElementsAre("work#1", "check#1? 0:work#1", "work#2 1:check#1", "check#2 0:work#2",
                                 "end 3:check#2"));
  EXPECT_TRUE(job_from_json(job_to_json(job)) == job);
}

TEST(Sweeps, GiveRangesAndFiles) {
  EXPECT_THAT(range_values("0.1..0.35:0.1"), ElementsAre("0.10", "0.20", "0.30"));
  EXPECT_THAT(range_values("2..-2:2"), ElementsAre("2", "0", "-2"));
  for (const char* bad : {"5", "1..2:0", "1..2:-1", "a..b", "1..99999999"})
    EXPECT_THROW(range_values(bad), InputError) << bad;
  const test::ScratchFolder folder;
  for (const char* name : {"[d]/b.png", "[d]/a.png", "[d]/c.txt"}) folder.write(name, "");
  EXPECT_THAT(find_files("*.png", folder / "[d]"), ElementsAre("a.png", "b.png"));
}

TEST(Pools, ShareSoftwareAndOverrideMeasuredNodes) {
  const model::PoolFile file = read_pool(R"({"nodes": [
      {"name": "a", "speed": 2, "software": [{"name": "x"}], "owner": {"share": "50%"}},
      {"name": "b", "cores": 4, "software": {"name": "x"}, "drained": true}],
      "network": {"between": "8Mbit/s"}, "links": [{"from": "p", "to": "q", "bandwidth": "5B/s"}]})",
                                         "f");
  EXPECT_EQ(file.nodes.at(0).software, file.nodes.at(1).software);
  EXPECT_EQ(model::make_pool(file).nodes[1].unavailable, "drained");
  model::Pool pool{{{.name = "a", .total = {8, gibibytes(8)}, .used_by_others = {1, gibibytes(7)}}}};
  model::lay_over(file, pool);
  ASSERT_EQ(pool.nodes.size(), 1);
  EXPECT_EQ(pool.nodes[0].speed, 2);
  EXPECT_EQ(model::offered(pool.nodes[0]), (model::Sizes{4, gibibytes(1)}));
  EXPECT_EQ(pool.network.bandwidth("q", "p")->count, 5);
  EXPECT_EQ(pool.network.bandwidth("q", "r")->count, 1e6);
  EXPECT_FALSE(pool.network.bandwidth("q", "q"));
}

TEST(Pools, BadInputNamesItsLineAndCause) {
  expect_refusals(
      [](const std::string& text) { read_pool(text, "f"); },
      {{"<jobs/>", 1, "not a pool file"},
       {"<pool><node name='a'/>\n<node name='a'/></pool>", 2, "repeated"},
       {"<pool>\n<node name='a' speed='0'/></pool>", 2, "speed"},
       {"<pool>\n<node name='a' speed='1,5'/></pool>", 2, "point"},
       {"<pool><node name='a'>\n<owner hours='mon 25:00-26:00'/></node></pool>", 2, "time of day"},
       {"<pool><resource name='r'/><node name='a'>\n<resource name='r'/></node></pool>", 2, "whole pool"},
       {"<pool>\n<network within='0'/></pool>", 2, "below"}});
}

TEST(Benchmarks, AreReadAsPublished) {
  EXPECT_THAT(read_etc("2 2 0\n1.5\n0\n3 4\n", "f").problem.durations, ElementsAre(1.5, 0, 3, 4));
  std::string headerless;
  for (int time = 0; time < 512 * 16; ++time) headerless += std::to_string(time) + "\n";
  EXPECT_EQ(read_etc(headerless, "f").problem.duration(511, 2), 511 * 16 + 2);

  const model::NamedProblem shop = read_jobshop("# a comment\n2 2\n 0 3 1 4\n\n1 5 0 6\n", "f");
  EXPECT_THAT(shop.task_names, ElementsAre("0", "1", "0", "1"));
  EXPECT_EQ(shop.problem.duration(2, 1), 5);
  EXPECT_THAT(shop.problem.gates.at(shop.problem.tasks[3].after.at(0)).tasks, ElementsAre(2));

  for (const char* text : {"1 3\n1 2 1 7 0 9\n", "1\t3\t2.5\n1 2 2 7 1 9\n\x1a"}) {
    const model::Problem problem = read_flexible(text, "f").problem;
    EXPECT_THAT(problem.node_set_of(0).nodes, ElementsAre(0, 1));
    EXPECT_THAT(problem.durations, ElementsAre(9, 7));
  }
}

TEST(Benchmarks, BadInputNamesItsLineAndCause) {
  expect_refusals([](const std::string& text) { read_etc(text, "f"); }, {{"1 2\n3\n", 2, "ends before"},
                                                                         {"1 1\n3\n4", 3, "goes on"},
                                                                         {"1 1\n-3", 2, "negative"},
                                                                         {"5\n6", 2, "512 x 16"}});
  expect_refusals(
      [](const std::string& text) { read_jobshop(text, "f"); },
      {{"2 2\n0 1 1\n0 1", 2, "no time"}, {"1 2\n0 1 2 1", 2, "both used"}, {"2 1\n0 1", 2, "1 of its 2"}});
  expect_refusals([](const std::string& text) { read_flexible(text, "f"); },
                  {{"1 2\n1 1 0 5 9", 2, "goes on"}, {"1 2\n1 1 7 5", 2, "a machine"}});
}

TEST(Plans, SurviveJsonAndKeepNamesAsText) {
  const std::string name = "=1+\"2\",<b>\x01é";
  const model::PlanRecord plan{now,
                               model::Policy::packing,
                               "heft",
                               2.5,
                               1e-6,
                               {{"n", "s", 4, "stale"}, {"m"}},
                               {{name, "u", 3, -1, std::nullopt, 2, 0.5, 1, {{"b", {"a"}}}}},
                               {{name, "a", "n", {"m"}, -1, 2.5, 2, true}},
                               {{name, "b", {{model::Reason::Kind::memory, "", "", "", 9, 4, 8, 1, {"n"}}}}}};
  EXPECT_TRUE(plan_from_json(parse_json(plan_json_text(plan))) == plan);
  EXPECT_THAT(plan_csv(plan), HasSubstr("\r\n\"'=1+\"\"2\"\",<b>\x01é\",a,n,-1,2.5,2,running,m,\r\n"));
  const auto read_back = [](const std::string& xml, const std::string& path) {
    return test::run({"xmllint", "--xpath", "string(" + path + ")", "-"}, {.input = xml}).output;
  };
  EXPECT_EQ(read_back(plan_xml(plan), "//placement/@job"), "=1+\"2\",<b>\uFFFDé\n");
  EXPECT_THAT(read_back(plan_svg(plan), "//*[local-name()='title']"), HasSubstr("=1+\"2\",<b>\uFFFDé / a: "));
}

}  // namespace
}  // namespace blomers::formats
