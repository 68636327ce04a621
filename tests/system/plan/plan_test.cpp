// blomers plan and blomers explain on files, as a user runs them.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "core/json.hpp"
#include "planner/formats/plans/plan_json.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

std::string example(const std::string& name) {
  return test::source_path("examples/" + name);
}

test::Outcome on_example_pool(Words words) {
  words.insert(words.begin(), test::program_path("blomers"));
  words.insert(words.end(), {"--pool", example("pool.xml"), "--generations", "2", "--threads", "2",
                             "--origin", "2027-02-01T12:00:00Z"});
  return test::run(words);
}

void expect_schema(const std::string& schema, const std::string& file) {
  const test::Outcome lint = test::run(
      {"xmllint", "--noout", "--schema", test::source_path("planner/formats/schemas/" + schema), file});
  EXPECT_EQ(lint.status, 0) << lint.errors;
}

TEST(PlanCommand, EveryExampleIsValidPlannedAndExported) {
  const test::ScratchFolder folder;
  expect_schema("pool.xsd", example("pool.xml"));
  for (const char* name : {"first", "film", "transfers", "resources", "matching", "parallel", "divisible",
                           "policies", "sweep", "trouble"}) {
    const std::string file = example(std::string(name) + ".xml");
    expect_schema("jobs.xsd", file);
    const test::Outcome outcome =
        on_example_pool({"plan", file, "--export", folder / "p.xml", "--export", folder / "p.svg"});
    EXPECT_EQ(outcome.status, name == std::string("trouble") ? 3 : 0) << name << outcome.errors;
    EXPECT_THAT(outcome.output, HasSubstr("\nserver |"));
    expect_schema("plan.xsd", folder / "p.xml");
    EXPECT_EQ(test::run({"xmllint", "--noout", folder / "p.svg"}).status, 0);
  }
  EXPECT_EQ(test::run({test::program_path("blomers"), "plan", example("film.json"), "--pool",
                       example("pool.json"), "--generations", "1"})
                .status,
            0);
}

TEST(PlanCommand, TheSameSeedGivesTheSamePlan) {
  const std::string json = on_example_pool({"plan", example("film.xml"), "--json", "--seed", "7"}).output;
  EXPECT_EQ(json, on_example_pool({"plan", example("film.json"), "--json", "--seed", "7"}).output);
  const model::PlanRecord plan = formats::plan_from_json(parse_json(json));
  EXPECT_EQ(plan.placements.size(), 202);
  EXPECT_EQ(plan.jobs.at(0).start, 600);
}

TEST(PlanCommand, ComparesAllAlgorithms) {
  const Json result =
      parse_json(on_example_pool({"plan", example("resources.xml"), "--compare", "--json"}).output);
  ASSERT_EQ(result["algorithms"].size(), 11);
  for (const Json& row : result["algorithms"])
    EXPECT_GE(row["makespan"].get<double>(), result["lower_bound"].get<double>());
}

TEST(PlanCommand, RefusesBadInputWithStatusTwo) {
  const test::ScratchFolder folder;
  const std::string bad = folder.write("bad.xml", "<job name='j'>\n<task name='t' estimate='5'/></job>");
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"plan", bad}, "bad.xml:2: "},
           {{"plan", bad, "--export", bad}, "overwrite"},
           {{"plan", bad, "--export", folder / "p.pdf"}, ".svg"},
           {{"plan", bad, "--format", "etc"}, "no --pool"},
           {{"plan", bad, "--policy", "best"}, "earliest-end"},
           {{"explain", "flim", "--file", example("film.xml")}, "did you mean"}}) {
    const test::Outcome outcome = on_example_pool(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.output, "");
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

TEST(PlanCommand, CtrlCGivesTheBestPlanSoFar) {
  const test::ScratchFolder folder;
  std::string shop = "30 20\n";
  for (int task = 0; task < 600; ++task) {
    shop += std::to_string((task * 7 + task / 20 * task / 20) % 20) + " " +
            std::to_string(1 + task * task % 97) + (task % 20 == 19 ? "\n" : " ");
  }
  test::Process search({test::program_path("blomers"), "plan", folder.write("shop", shop), "--format",
                        "jobshop", "--time-limit", "1h", "--threads", "1", "--progress", "--json"});
  search.await_log("makespan");
  search.signal(SIGINT);
  EXPECT_EQ(search.wait(), 0);
  EXPECT_EQ(parse_json(search.output())["placements"].size(), 600);
}

TEST(ExplainCommand, SaysWhyAndWhatWouldHelp) {
  EXPECT_THAT(on_example_pool({"explain", "huge", "--file", example("trouble.xml")}).output,
              testing::AllOf(HasSubstr("needs 128 GiB of memory"),
                             HasSubstr("What would help: ask for at most 64 GiB")));
  const Json late =
      parse_json(on_example_pool({"explain", "rushed", "--file", example("trouble.xml"), "--json"}).output);
  EXPECT_EQ(late["state"], "late");
  EXPECT_EQ(late["reasons"][0]["numbers"]["lateness"], 300);
}

}  // namespace
}  // namespace blomers
