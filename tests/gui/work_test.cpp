// The window against real services that run tasks, forecast and share work.
#include "core/json.hpp"
#include "tests/gui/desktop.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::gui {
namespace {

void submit(const test::RunningScheduler& scheduler, const std::string& job) {
  scheduler.call("jobs.submit", {{"text", "<jobs>" + job + "</jobs>"}});
}

TEST_F(Desktop, FollowsTasksAsTheyRunFailAndAreRetried) {
  const test::RunningAgent agent("n1");
  const test::RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  const std::string file = home().write("trial.xml", R"(<jobs><job name="trial">
    <task name="slow" estimate="1m">
      <command>echo under way; while test -e trial.xml -a ! -e go; do sleep 0.1; done</command>
    </task>
    <task name="frail" estimate="1m"><command>test -e go || { echo '&lt;b>no go' >&amp;2; exit 3; }</command></task>
  </job></jobs>)");
  connect_to(scheduler.socket());
  window().show_view("schedule");
  window().schedule().open_job_file(to_qt(file));
  ASSERT_TRUE(shows("preview", "Nothing is submitted yet"));
  click("Submit");
  ASSERT_TRUE(shows("jobs", "trial|▲ no dispatcher"));

  const test::Process dispatcher({test::program_path("blomers"), "--server", scheduler.socket(), "dispatch",
                                  "--engine", "local", "--spool", home() / "spool"});
  auto& gantt = find<GanttChart>("Gantt chart");
  const auto bar_of = [&](std::string_view task) { return gantt.bars()->find("trial", task); };
  ASSERT_TRUE(wait_until([&] { return bar_of("frail") != nullptr && bar_of("frail")->ended != nullptr; }));
  EXPECT_TRUE(bar_of("frail")->ended->failed);
  EXPECT_TRUE(wait_until([&] { return bar_of("slow") != nullptr && bar_of("slow")->task->running; }));
  click_row("jobs", 0);
  QTest::keyClick(&find<Table>("jobs"), Qt::Key_Return);
  ASSERT_TRUE(shows("tasks", "frail|✕ failed|n1"));
  ASSERT_TRUE(shows("tasks", "slow|● running|n1"));
  click_row("tasks", 0);
  EXPECT_TRUE(shows("output", "[Standard error]\n<b>no go"));
  click_row("tasks", 1);
  EXPECT_TRUE(shows("output", "under way"));

  home().write("go", "");
  ASSERT_TRUE(shows("tasks", "slow|✓ done"));
  ASSERT_TRUE(wait_until([&] { return window().session().jobs()->front().state == "failed"; }));
  press(Qt::Key_R);
  EXPECT_TRUE(shows("tasks", "frail|✓ done, attempt 2"));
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
  press(Qt::Key_3);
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
  press(Qt::Key_3);
  EXPECT_TRUE(shows("jobs", "wide|delegated to oslo"));
}

}  // namespace
}  // namespace blomers::gui
