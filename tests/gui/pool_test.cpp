// The overview, the node page and the graphs in the real window, against real services.
#include <fmt/core.h>

#include <QListWidget>

#include "core/json.hpp"
#include "gui/charts/use_chart.hpp"
#include "tests/gui/desktop.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::gui {
namespace {

/// Nearly all of its memory is taken by ada's program, its processor is hot, and it has a GPU.
void make_troubled(test::RunningAgent& agent) {
  const test::ScratchFolder& machine = agent.machine();
  machine.write("proc/meminfo", "MemTotal: 16777216 kB\nMemFree: 167772 kB\nMemAvailable: 167772 kB\n");
  machine.write("proc/uptime", "7300.00 100.00\n");
  machine.write("proc/100/stat",
                "100 (<b>hog) S 1 100 100 0 -1 4194304 0 0 0 0 5 5 0 0 20 0 1 0 50 17000000000 3145728 0 0 0 "
                "0 0 0 0 0 0 0 0 0 17 0 0 0 0\n");
  machine.write("proc/100/statm", "4000000 3145728 0 0 0 0 0\n");
  machine.write("proc/100/status", "Name:\t<b>hog\nUid:\t1234\t1234\t1234\t1234\n");
  machine.write("etc/passwd", "ada:x:1234:1234::/home/ada:/bin/sh\n");
  machine.write("sys/class/hwmon/hwmon0/name", "coretemp\n");
  machine.write("sys/class/hwmon/hwmon0/temp1_input", "71000\n");
  for (const auto& [file, text] : {std::pair("vendor", "0x1002"),
                                   {"gpu_busy_percent", "37"},
                                   {"mem_info_vram_total", "8589934592"},
                                   {"mem_info_vram_used", "2147483648"}})
    machine.write(std::string("sys/class/drm/card0/device/") + file, text);
  agent.kill();
  agent.start();
}

constexpr std::string_view quick_alerts = R"(
[alerts]
interval = '0.2s'
group_wait = '0s'
[[threshold]]
name = 'memory-gone'
metric = 'memory.used'
above = '98%'
for = '0s'
severity = 'critical'
)";

TEST_F(Desktop, OpensOnWhatIsWrongAndLeadsToEachDetail) {
  test::RunningAgent full("full", 4);
  test::RunningAgent lost("lost", 2);
  const test::RunningAgent well("well", 8);
  make_troubled(full);
  const test::RunningScheduler scheduler({"--config", home().write("scheduler.toml", quick_alerts), "--agent",
                                          full.address(), "--agent", lost.address(), "--agent",
                                          well.address()});
  for (const char* name : {"full", "lost", "well"}) ASSERT_TRUE(scheduler.node_becomes(name, "ok"));
  scheduler.call(
      "jobs.submit",
      {{"text", R"(<jobs><job name="film"><task name="t" estimate="1h" cores="6"/></job></jobs>)"}});
  lost.kill();
  connect_to(scheduler.socket());
  EXPECT_EQ(current_view(), "Overview");
  ASSERT_TRUE(shows("problems", "critical|full|"));
  ASSERT_TRUE(shows("problems", "down|lost|"));
  EXPECT_EQ(row_of("problems", "down|lost|"), 0);
  EXPECT_TRUE(shows("node summary", "3 nodes (1 down, 1 with a problem)"));
  EXPECT_TRUE(shows("current jobs", "film|" + own_name() + "|1|0|0 of 1|"));
  auto& cores = find<UseChart>("cores use");
  EXPECT_TRUE(wait_until([&] { return cores.use().now[3] == 2; }));
  EXPECT_EQ(total_of(cores.use().now), 14);

  click_row("problems", row_of("problems", "critical|full|"));
  EXPECT_EQ(current_view(), "Node");
  EXPECT_TRUE(shows("node state", "◆ memory-gone"));
  click("← Back");
  auto& map = find<HeatMap>("overview map");
  QTest::mouseClick(&map, Qt::LeftButton, {}, map.area_of("well").center());
  ASSERT_TRUE(shows("node tasks", "film: t|" + own_name() + "|6|"));
  open_menu("node tasks", 0);
  choose("Open the task");
  EXPECT_EQ(current_view(), "Jobs");

  window().show_view("overview");
  QTest::mouseClick(&find<UseChart>("memory use"), Qt::LeftButton);
  EXPECT_EQ(find<QComboBox>("heat map resource").currentText(), "Memory free");
  EXPECT_EQ(row_of("nodes", "full||◆ memory-gone"), 0);
  click("problem filter");
  EXPECT_TRUE(shows("pool summary", "the filter hides 1"));
  window().show_view("overview");
  click_row("current users", row_of("current users", own_name() + "|1|0|"));
  EXPECT_EQ(current_view(), "Jobs");
}

TEST_F(Desktop, SaysWhoUsesANodeAndWhatRanAtAPeakEvenWhenItIsDead) {
  test::RunningAgent agent("n1");
  make_troubled(agent);
  const test::RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  connect_to(scheduler.address());
  window().show_view("node");
  ASSERT_TRUE(shows("processes", "<b>hog|ada|"));
  EXPECT_TRUE(shows("processes users", "ada "));
  EXPECT_TRUE(shows("sensors", "|71 °C"));
  EXPECT_TRUE(shows("sensors", "|37%|2 GiB of 8 GiB"));
  EXPECT_TRUE(shows("node state", "up for 2 h"));
  const auto copied = [&](const char* method, const Json& params) {
    return scheduler.call("nodes.call",
                          {{"node", "n1"}, {"method", method}, {"params", params}, {"copy", true}});
  };
  ASSERT_TRUE(wait_until([&] { return !copied("events", {{"kind", "top"}}).at("events").empty(); }));

  agent.kill();
  start_again();
  connect_to(scheduler.address());
  window().show_view("node");
  EXPECT_TRUE(shows("node fault", "It was last heard at"));
  EXPECT_TRUE(shows("processes", "<b>hog|ada|"));
  auto& memory = find<TimeChart>("node Memory used");
  ASSERT_TRUE(wait_until([&] { return window().ready() && !memory.plot().curves.empty(); }));
  const Point last = memory.plot().curves.front().points.back();
  EXPECT_NEAR(last.maximum, 0.99, 0.001);  // its period may begin before the memory filled
  QTest::mouseClick(&memory, Qt::LeftButton, {}, {qRound(memory.x_of(last.time)), memory.height() / 2});
  EXPECT_TRUE(shows("processes heading", "What ran on n1 at"));
  EXPECT_TRUE(shows("processes", "<b>hog|ada|"));
  click("Back to now");
  EXPECT_TRUE(shows("processes heading", "Processes at"));
}

TEST_F(Desktop, GraphsTheBusiestPortsOrTheChosenOnesOverAChosenPeriod) {
  test::RunningAgent agent("switch", 4, 0,
                           {"--config", home().write("agent.toml", "[watch]\nprocesses = ['hog']\n")});
  const auto count_traffic = [&](int bytes) {
    std::string table =
        "Inter-|   Receive |  Transmit\n face |bytes packets errs drop fifo frame compressed "
        "multicast|bytes\n";
    for (int port = 1; port <= 40; ++port)
      table += fmt::format("eth{}: {:12} 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n", port, port == 37 ? bytes : 0);
    agent.machine().write("proc/net/dev", table);
  };
  count_traffic(0);
  agent.machine().write("sys/class/net/eth37/speed", "1000\n");
  make_troubled(agent);
  window().open({.agents = {to_qt(agent.address())}});
  window().show_view("graphs");
  auto& network = find<TimeChart>("Network chart");
  const auto labels = [&] {
    QStringList all;
    for (const Curve& curve : network.plot().curves) all << curve.label;
    return all;
  };
  int bytes = 0;
  ASSERT_TRUE(wait_until([&] {
    count_traffic(bytes += 1000);
    return labels().contains("eth37 in");
  }));
  EXPECT_EQ(labels().size(), 8);
  EXPECT_TRUE(wait_until([&] { return find<TimeChart>("Watch chart").isVisible(); }));
  const Plot& gpu = find<TimeChart>("GPU chart").plot();
  ASSERT_TRUE(wait_until([&] { return !gpu.curves.empty(); }));
  EXPECT_NEAR(gpu.curves.front().points.back().mean, 0.37, 0.001);

  auto& picker = find<QPushButton>("Network items");
  EXPECT_EQ(picker.text(), "4 of 40");
  picker.menu()->popup({});
  auto& ports = find<QListWidget>("Network item list");
  for (int row = 0; row < ports.count(); ++row)
    ports.item(row)->setCheckState(ports.item(row)->text() == "eth20" ? Qt::Checked : Qt::Unchecked);
  picker.menu()->close();
  EXPECT_TRUE(wait_until([&] { return labels() == QStringList{"eth20 in", "eth20 out"}; }));

  auto& memory = find<TimeChart>("Memory chart");
  const double time = memory.plot().curves.at(0).points.back().time;
  QTest::mouseClick(&memory, Qt::LeftButton, {}, {qRound(memory.x_of(time)) - 1, memory.height() / 2});
  EXPECT_TRUE(shows("past processes", "<b>hog|ada|"));

  pick("span", "From and to…");
  const QDateTime noon(QDate(2020, 5, 6), QTime(12, 0));
  find<QDateTimeEdit>("span to").setDateTime(noon);
  click("accept");
  EXPECT_TRUE(shows("form fault", "must end after it begins"));
  find<QDateTimeEdit>("span from").setDateTime(noon.addSecs(-3600));
  click("accept");
  EXPECT_TRUE(shows("shown span", "6 May 2020 11:00 to 6 May 2020 12:00"));

  window().show_view("node");
  find<QTabWidget>("node pages").setCurrentIndex(1);
  EXPECT_TRUE(shows("hardware", "1 Gbit/s"));
}

TEST_F(Desktop, NoticesAServiceAtTheFirstStartAndKnowsItsUser) {
  test::RunningAgent agent("n1");
  test::RunningScheduler scheduler;
  agent.kill();
  scheduler.kill();
  const std::vector<Address> candidates{{to_qt(scheduler.address())}, {.agents = {to_qt(agent.socket())}}};
  window().look_for(candidates);
  ASSERT_TRUE(wait_until([&] { return window().ready(); }));
  EXPECT_TRUE(shows("welcome", "Neither was found"));
  agent.start();
  EXPECT_TRUE(shows("node summary", "1 node"));
  EXPECT_TRUE(shows("outcome", "No scheduler was found"));

  scheduler.start();
  start_again();
  window().look_for(candidates);
  EXPECT_TRUE(shows("identity", own_name() + " (admin)"));

  connect_to(scheduler.address());
  EXPECT_TRUE(shows("identity", "anonymous (reader)"));
  ASSERT_TRUE(wait_until([&] { return find<QPushButton>("Sign in").isVisible(); }));
  press(Qt::Key_K);
  EXPECT_EQ(find<QLineEdit>("server").text(), to_qt(scheduler.socket()));
  QTest::keyClick(&find<QLineEdit>("server"), Qt::Key_Escape);
  click("Sign in");
  EXPECT_TRUE(shows("identity", own_name() + " (admin)"));
}

TEST_F(Desktop, SaysWhetherThereIsAStandbyAndWhetherItIsInStep) {
  const test::RunningScheduler primary;
  connect_to(primary.address());
  EXPECT_TRUE(shows("standby", "No standby"));
  test::RunningScheduler standby({"--standby-of", primary.socket()});
  EXPECT_TRUE(shows("standby", "● Standby in step"));
  standby.kill();
  EXPECT_TRUE(shows("standby", "▲ Standby lost"));
}

}  // namespace
}  // namespace blomers::gui
