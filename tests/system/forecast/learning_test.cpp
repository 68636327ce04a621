// What real runs teach the scheduler, and what users are then told.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {
namespace {

class RealRuns : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(scheduler.node_becomes("n1", "ok")); }

  std::string job_file(const std::string& fields, const std::string& tasks) const {
    return scheduler.folder().write(
        "job.xml", fmt::format("<job name='j' directory='{}' {}>{}</job>", scheduler.folder().path().string(),
                               fields, tasks));
  }

  RunningAgent agent{"n1"};
  RunningScheduler scheduler{{"--agent", agent.address()}};
};

TEST_F(RealRuns, LargerInputsArePlannedLongerEvenAfterARestart) {
  scheduler.folder().write("small.txt", std::string(100, 'x'));
  scheduler.folder().write("large.txt", std::string(10'000, 'x'));
  const Outcome submitted = scheduler.blomers({"submit", job_file("start='+1h'", R"(
      <task name="t" command='wc -o "$X.out" "${X}.txt" >log'><sweep name="X" values="small large"/></task>)")});
  EXPECT_THAT(submitted.output, testing::HasSubstr("no estimate yet")) << submitted.errors;
  EXPECT_THAT(scheduler.blomers({"explain", "j"}).output, testing::HasSubstr("has no estimate yet"));
  EXPECT_EQ(scheduler.call("jobs.list").at("jobs").at(0).at("basis"), "none");
  scheduler.kill();
  scheduler.start();
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  std::map<std::string, double> times;
  ASSERT_TRUE(eventually([&] {
    const Json plan = scheduler.call("schedule.get");
    for (const Json& placed : plan.at("placements"))
      times[placed.at("task")] = placed.at("end").get<double>() - placed.at("start").get<double>();
    return times.size() == 2;
  }));
  EXPECT_NEAR(times.at("t[1]") / times.at("t[0]"), 10, 0.1);
}

TEST_F(RealRuns, TooMuchMemoryIsReportedAndCountsInUsage) {
  const Outcome ran = scheduler.blomers(
      {"run",
       job_file("", "<task name='t' memory='10MB' command='dd if=/dev/zero of=/dev/null bs=80M count=1'/>")});
  ASSERT_EQ(ran.status, 0) << ran.errors;
  EXPECT_THAT(ran.errors,
              testing::ContainsRegex(R"("t" asked for 9\.5.* of memory, and used up to 8.*; ask for 96MiB)"));
  EXPECT_THAT(scheduler.blomers({"jobs"}).output, testing::HasSubstr("used more memory than asked"));
  EXPECT_THAT(scheduler.blomers({"explain", "j"}).output,
              testing::HasSubstr("What would help: ask for 96MiB"));
  EXPECT_THAT(scheduler.blomers({"usage", "--by", "node,day", "--since", "1h"}).output,
              testing::ContainsRegex("NODE +PERIOD +RUNS.*\nn1 +[-0-9]+ +[01] +0 .* 9\\.5[0-9]* MiB +8"));
}

TEST_F(RealRuns, AUsersNameStaysTextInUsageAsCsv) {
  ASSERT_EQ(scheduler.blomers({"submit", job_file("user='=1+1,x'", "<task name='t' estimate='1h'/>")}).status,
            0);
  EXPECT_TRUE(eventually([&] {
    return scheduler.blomers({"usage", "--csv"}).output.find("\n\"'=1+1,x\",0,0,") != std::string::npos;
  })) << scheduler.blomers({"usage", "--csv"}).output;
  EXPECT_EQ(scheduler.blomers({"usage", "--since", "soon"}).status, 2);
}

}  // namespace
}  // namespace blomers::test
