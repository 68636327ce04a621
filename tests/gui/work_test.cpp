// The window against real services that run tasks, forecast and share work.
#include "core/json.hpp"
#include "tests/gui/desktop.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::gui {
namespace {

void submit(const test::RunningScheduler& scheduler, const std::string& job) {
  scheduler.call("jobs.submit", {{"text", "<jobs>" + job + "</jobs>"}});
}

TEST_F(Desktop, DrawsAForecastAndListsACautiousEnd) {
  const test::RunningAgent agent("n1");
  const test::RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  connect_to(scheduler.address());
  window().show_view("graphs");
  pick("Memory measure", "Memory available");
  click("show forecast");
  const Plot& memory = find<TimeChart>("Memory chart").plot();
  ASSERT_TRUE(wait_until([&] { return !memory.forecasts.empty(); }))
      << text_of("history fault").toStdString();
  const Point last = memory.forecasts.front().points.back();
  EXPECT_GT(last.time, memory.curves.front().points.back().time);
  EXPECT_LE(last.minimum, 16.0 * (1 << 30));
  EXPECT_GE(last.maximum, 16.0 * (1 << 30));

  submit(scheduler, R"(<job name="later" start="+1h"><task name="t" estimate="10m"/></job>)");
  window().show_view("schedule");
  const auto& jobs = window().session().jobs();
  ASSERT_TRUE(wait_until([&] { return jobs && !jobs->empty() && jobs->front().expected; }));
  EXPECT_GE(unix_seconds(jobs->front().expected->cautious), jobs->front().end);
}

TEST_F(Desktop, ShowsAJobDelegatedToAnotherSite) {
  const test::RunningAgent small("small", 2);
  const test::RunningAgent large("large", 16);
  const test::RunningScheduler oslo({"--site", "oslo", "--agent", large.address()});
  const test::RunningScheduler lyon({"--site", "lyon", "--agent", small.address(), "--peer", oslo.socket()});
  ASSERT_TRUE(oslo.node_becomes("large", "ok") && lyon.node_becomes("small", "ok"));
  connect_to(lyon.address());
  window().show_view("sites");
  ASSERT_TRUE(shows("sites", "oslo|1 hop|1|"));
  submit(lyon, R"(<job name="wide"><task name="t" estimate="10m" cores="8"/></job>)");
  EXPECT_TRUE(shows("delegations", "wide|lyon|oslo|accepted"));
  window().show_view("jobs");
  EXPECT_TRUE(shows("jobs", "wide|delegated to oslo"));
}

}  // namespace
}  // namespace blomers::gui
