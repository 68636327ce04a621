// blomers simulate, on files as users have them.
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;

Outcome simulate_with(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program_path("blomers"), "simulate"});
  return run(arguments);
}

constexpr std::string_view three_jobs =
    "; MaxProcs: 4\r\n"
    "1 0 0 100 4 -1 -1 4 200 -1 1 1 1 -1 -1 -1 -1 -1\r\n"
    "2 10 0 1000 4 -1 -1 4 2000 -1 1 2 1 -1 -1 -1 -1 -1\r\n"
    "3 20 0 10 4 -1 -1 4 60 -1 1 3 1 -1 -1 -1 -1 -1\r\n";

TEST(SimulateCommand, ReplaysALog) {
  const ScratchFolder folder;
  const Outcome outcome = simulate_with({folder.write("log.swf", three_jobs), "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const Json results = parse_json(outcome.output)["results"];
  EXPECT_EQ(results.front()["algorithm"], "easy:stated");
  EXPECT_NEAR(results.front()["longest_wait"]["mean"].get<double>(), 1080, 0.01);
  EXPECT_NEAR(results.back()["longest_wait"]["mean"].get<double>(), 100, 0.01);
}

TEST(SimulateCommand, PrintsATableAndDrawsAPlotForAPoolWithRecordedLoad) {
  const ScratchFolder folder;
  const Outcome outcome = simulate_with(
      {"--pool", folder.write("pool.xml", R"(<pool><node name="a&lt;" cores="32"/></pool>)"), "--trace",
       folder.write("web.csv", "timestamp,value\n2027-01-01 00:00,5\n2027-01-01 12:00,40\n"), "--tasks", "8",
       "--seeds", "2", "--effort", "1", "--fail-every", "10d", "--plot", folder / "plot.svg"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("recorded load, a ceiling of 80%"));
  EXPECT_THAT(outcome.output, HasSubstr("least-used:present"));
  EXPECT_THAT(read_file(folder / "plot.svg", mebibytes(1)), HasSubstr(">memetic</text>"));
}

TEST(SimulateCommand, RefusesBadInputBeforeItRuns) {
  const ScratchFolder folder;
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{folder.write("cut.swf", std::string(three_jobs) + "4 30 zero\n")}, "cut.swf:5"},
      {{folder.write("log.swf", three_jobs), "--nodes", "3"}, "its own jobs"},
      {{"--algorithm", "easy:statd"}, "did you mean"},
      {{"--ceiling", "0.8"}, "such as 80%"},
      {{"--demand", "50%"}, "--workload stream"},
      {{"--plot", folder / "missing/plot.svg"}, "cannot write in"}};
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = simulate_with(arguments);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace blomers::test
