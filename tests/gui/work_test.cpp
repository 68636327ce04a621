// The window against real services that run tasks, forecast and share work.
#include <QHeaderView>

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

TEST_F(Desktop, KeepsAJobsNameAndItsObstacleInSightInASmallWindow) {
  const test::RunningAgent agent("n1", 2);
  const test::RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  const QString name = "survey-2026-q4-regression-second-try";
  submit(scheduler, R"(<job name=")" + name.toStdString() + R"(" deadline="+2d">
    <task name="t" estimate="10m" cores="64"><command>true</command></task></job>)");
  connect_to(scheduler.address());
  window().show_view("schedule");
  const auto& jobs = find<Table>("planned jobs");
  const auto is_hidden = [&jobs](const QString& title) {
    return jobs.isColumnHidden(columns_titled(job_titles(), {title}).at(0));
  };
  window().resize(800, 560);
  ASSERT_TRUE(shows("planned jobs", name));
  EXPECT_TRUE(wait_until([&] { return is_hidden("Priority"); }));
  EXPECT_FALSE(is_hidden("State"));
  EXPECT_LE(jobs.horizontalHeader()->length(), jobs.viewport()->width());
  EXPECT_GT(jobs.columnWidth(0), jobs.fontMetrics().height() * 8);
  window().resize(2000, 860);
  EXPECT_TRUE(wait_until([&] { return !is_hidden("Priority"); }));

  window().show_job(name);
  EXPECT_TRUE(shows("job trouble", "No node can take 1 task"));
}

TEST_F(Desktop, FitsThePoolsTableToTheWindow) {
  const QString name = "physics-lab-workstation-126";
  const test::RunningAgent agent(name.toStdString(), 2, 0, {"--site", "physics-building-second-floor"});
  const test::RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes(name.toStdString(), "ok"));
  connect_to(scheduler.address());
  window().show_view("pool");
  const auto& nodes = find<Table>("nodes");
  const int system = columns_titled(pool_titles(), {"System"}).at(0);
  window().resize(800, 560);
  ASSERT_TRUE(shows("nodes", name));
  EXPECT_TRUE(wait_until([&] { return nodes.isColumnHidden(system); }));
  EXPECT_LE(nodes.horizontalHeader()->length(), nodes.viewport()->width());
  EXPECT_GT(nodes.columnWidth(0), nodes.fontMetrics().horizontalAdvance(name));
  window().resize(2000, 860);
  EXPECT_TRUE(wait_until([&] { return !nodes.isColumnHidden(system); }));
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
