// The window under Xvfb, against real agents and a real scheduler.
#include <gmock/gmock.h>

#include <QImage>
#include <QXmlStreamReader>
#include <csignal>

#include "core/json.hpp"
#include "gui/charts/colours.hpp"
#include "tests/gui/desktop.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::gui {
namespace {

using testing::HasSubstr;

struct SmallPool {
  SmallPool() {
    EXPECT_TRUE(scheduler.node_becomes("n1", "ok"));
    EXPECT_TRUE(scheduler.node_becomes("n2", "ok"));
  }

  test::RunningAgent n1{"n1", 4, 0, {"--site", "lyon"}};
  test::RunningAgent n2{"n2", 8, 0, {"--site", "oslo"}};
  test::RunningScheduler scheduler{{"--agent", n1.address(), "--agent", n2.address()}};
};

TEST_F(Desktop, FollowsAPoolThroughALostConnectionAndBack) {
  SmallPool pool;
  EXPECT_TRUE(shows("welcome", "port 7471"));
  connect_to(pool.scheduler.address());
  press(Qt::Key_2);
  ASSERT_TRUE(shows("nodes", "n2|oslo|● ok|8 of 8|16 GiB of 16 GiB"));
  EXPECT_EQ(text_of("identity"), "anonymous (reader)");

  pool.scheduler.kill();
  EXPECT_TRUE(shows("trouble", "Lost the scheduler"));
  EXPECT_TRUE(shows("nodes", "n2|oslo|? stale|(8 of 8)"));
  type("cores filter", "5");
  EXPECT_TRUE(shows("pool notice", "No node passes"));

  pool.scheduler.start();
  EXPECT_TRUE(shows("nodes", "n2|oslo|● ok|8 of 8"));
  EXPECT_EQ(text_of("trouble"), "");
  EXPECT_FALSE(text_of("nodes").contains("n1"));

  type("cores filter", "");
  type("software filter", "blender >=4");
  EXPECT_TRUE(shows("pool notice", "No node passes"));
  type("software filter", "blender >=3.4");
  EXPECT_TRUE(shows("nodes", "n1|lyon"));

  pool.n1.kill();
  EXPECT_TRUE(shows("nodes", "n1|lyon|✕ down|(4 of 4)"));
}

TEST_F(Desktop, StaysUsableWhileTheSchedulerHangs) {
  SmallPool pool;
  connect_to(pool.scheduler.address());
  ASSERT_TRUE(shows("node summary", "2 nodes"));
  pool.scheduler.process().signal(SIGSTOP);
  window().show_view("node");
  EXPECT_TRUE(shows("node state", "location lyon"));
  EXPECT_TRUE(shows("trouble", "Lost the scheduler"));
  pool.scheduler.process().signal(SIGCONT);
  find<QTabWidget>("node pages").setCurrentIndex(1);
  EXPECT_TRUE(shows("hardware", "4 online"));
}

TEST_F(Desktop, GraphsNodesOfTwoLocationsAndExportsAChart) {
  const SmallPool pool;
  connect_to(pool.scheduler.address());
  window().show_nodes({"n1", "n2"});
  window().show_view("graphs");
  pick("Memory measure", "Memory available");
  auto& memory = find<TimeChart>("Memory chart");
  ASSERT_TRUE(wait_until([&] { return window().ready() && memory.plot().curves.size() == 2; }));
  EXPECT_EQ(memory.plot().curves.back().points.back().mean, 16.0 * (1 << 30));
  click("show interval");
  EXPECT_TRUE(wait_until([&] { return !find<TimeChart>("Interval chart").plot().curves.empty(); }));

  for (const char* name : {"chart.png", "chart.svg", "chart.csv"}) memory.export_to(to_qt(home() / name));
  EXPECT_EQ(QImage(to_qt(home() / "chart.png")).size(), memory.size() * 2);
  EXPECT_THAT(home().read("chart.csv"), HasSubstr(",17179869184,bytes,false,Memory available"));
  EXPECT_THAT(home().read("chart.svg"), HasSubstr(">Memory available<"));
  QXmlStreamReader drawing(to_qt(home().read("chart.svg")));
  while (!drawing.atEnd()) drawing.readNext();
  EXPECT_FALSE(drawing.hasError());

  EXPECT_TRUE(shows("shown span", "to now"));
  QTest::keyClick(&memory, Qt::Key_Left, Qt::ShiftModifier);
  EXPECT_FALSE(text_of("shown span").contains("now"));
  press(Qt::Key_0);
  EXPECT_TRUE(shows("shown span", "to now"));
}

TEST_F(Desktop, DrawsLinesBandsAndForecastsAndLeavesGapsEmpty) {
  Timeline timeline;
  timeline.look_ahead(0.5, 100);
  timeline.follow(100, 100);
  TimeChart chart("chart", timeline);
  chart.setPalette(light_palette());
  chart.resize(1000, 300);
  const auto point = [](double time, bool gap = false) { return Point{time, 0.5, 0.25, 0.75, gap}; };
  chart.set_plot(
      {.unit = Unit::share,
       .curves = {{"n1", 10, {point(0), point(10), point(40, true), point(50), {70, 0.5, 0.5, 0.5, true}}}},
       .forecasts = {{"n1", 50, {point(80), point(130)}}}});
  for (const char* name : {"chart.png", "chart.svg"}) {
    SCOPED_TRACE(name);
    chart.export_to(to_qt(home() / name));
    const QImage picture = QImage(to_qt(home() / name)).scaled(chart.size());
    // All but the curve is grey or nearly so.
    const auto blue_pixels_at = [&](double time) {
      int count = 0;
      for (int y = 0; y < picture.height(); ++y) {
        const QColor colour = picture.pixelColor(qRound(chart.x_of(time)), y);
        if (colour.blue() > colour.red() + 25) ++count;
      }
      return count;
    };
    for (const int in_band : {2, 10, 18, 50, 110, 170}) EXPECT_GT(blue_pixels_at(in_band), 100) << in_band;
    for (const int in_gap : {22, 30, 38, 65, 90, 190}) EXPECT_EQ(blue_pixels_at(in_gap), 0) << in_gap;
    EXPECT_THAT(blue_pixels_at(75), testing::AllOf(testing::Gt(0), testing::Lt(6)));  // a lone point is a dot
  }
}

TEST_F(Desktop, ChangesSettingsDirectlyOnAnAgentIfItMay) {
  const test::RunningAgent agent("n1");
  window().open({.agents = {to_qt(agent.address())}});
  window().show_view("node");
  auto& pages = find<QTabWidget>("node pages");
  pages.setCurrentIndex(1);
  EXPECT_TRUE(shows("health", "cpu|● ok"));
  pages.setCurrentIndex(2);
  EXPECT_TRUE(shows("software", "blender|3.4.1+dfsg-2"));
  pages.setCurrentIndex(3);
  EXPECT_TRUE(shows("report", "<?xml"));
  pages.setCurrentIndex(4);
  EXPECT_TRUE(shows("settings state", "you need the role admin"));

  window().open({.agents = {to_qt(agent.socket())}});
  type("settings search", "cpu.threshold");
  ASSERT_TRUE(shows("settings state", "Double-click"));
  ASSERT_TRUE(shows("settings", "cpu.threshold|"));
  const auto enter = [&](const QString& value) {
    QAbstractItemModel& settings = *find<Table>("settings").model();
    settings.setData(settings.index(0, SettingsModel::value_column), value);
    click("Apply");
  };
  enter("much");
  EXPECT_TRUE(shows("settings state", "Nothing was changed"));
  enter("90%");
  EXPECT_TRUE(shows("settings", "cpu.threshold|0.9|overridden"));
  EXPECT_EQ(agent.call("settings.get")["settings"]["cpu.threshold"], "0.9");
}

TEST_F(Desktop, UsesATokenOverTlsAndRemembersAllButIt) {
  const test::RunningScheduler scheduler;
  const Json grant = scheduler.call("tokens.create", {{"user", "ada"}, {"role", "submitter"}});
  const std::string token = grant.at("token");
  connect_to(scheduler.address(), "half-a-token");
  EXPECT_TRUE(shows("address fault", "not a whole token"));
  type("token", to_qt(token));
  QTest::keyClick(&find<QLineEdit>("token"), Qt::Key_Return);
  EXPECT_TRUE(shows("identity", "ada (submitter)"));
  EXPECT_TRUE(shows("overview page notice", "no nodes yet"));
  scheduler.call("grants.revoke", {{"id", grant.at("id")}});
  EXPECT_TRUE(shows("trouble", "token"));

  window().show_view("schedule");
  start_again();
  EXPECT_EQ(current_view(), "Overview");
  EXPECT_THAT(home().read("gui.ini"), HasSubstr(scheduler.address()));
  EXPECT_THAT(home().read("gui.ini"), Not(HasSubstr(token.substr(token.size() - 16))));
}

TEST(DesktopProgram, ReconnectsObeysTheKeyboardAndOpensWhereItWas) {
  const Screen screen;
  test::RunningScheduler scheduler;
  const test::Launch there{screen.environment()};
  const auto window_titled = [&](const std::string& title) {
    std::string id;
    EXPECT_TRUE(test::eventually([&] {
      id = test::run({"xdotool", "search", "--onlyvisible", "--name", title}, there).output;
      return !id.empty();
    })) << title;
    return id.substr(0, id.find('\n'));
  };
  test::Process first({test::program_path("blomers-gui"), "--server", scheduler.address()}, there);
  window_titled(scheduler.address() + "$");
  scheduler.kill();
  window_titled("no connection");
  scheduler.start();
  const std::string id = window_titled(scheduler.address() + "$");
  test::run({"xdotool", "windowfocus", "--sync", id, "key", "ctrl+q"}, there);
  EXPECT_EQ(first.wait(), 0) << first.errors();

  const test::Process second({test::program_path("blomers-gui")}, there);
  window_titled(scheduler.address() + "$");
}

TEST(DesktopProgram, SavesAScreenshotWithoutADisplayOrSaysWhyNot) {
  const test::ScratchFolder home;
  test::RunningScheduler scheduler;
  const auto shoot = [&](const std::string& view) {
    return test::run({test::program_path("blomers-gui"), "--server", scheduler.address(), "--size", "800x560",
                      "--view", view, "--screenshot", home / "window.png"},
                     {{"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM=", "BLOMERS_TOKEN=",
                       "XDG_CONFIG_HOME=" + home / "config"}});
  };
  EXPECT_EQ(shoot("schedule").status, 0);
  EXPECT_EQ(QImage(to_qt(home / "window.png")).size(), QSize(800, 560));
  EXPECT_EQ(shoot("plans").status, 2);
  scheduler.kill();
  const test::Outcome unreached = shoot("pool");
  EXPECT_EQ(unreached.status, 1);
  EXPECT_THAT(unreached.errors, HasSubstr("cannot reach the scheduler"));
}

}  // namespace
}  // namespace blomers::gui
