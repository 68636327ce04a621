// Each action on nodes, devices and alerts in the real window: refused to a user, then done by an
// administrator.
#include <unistd.h>

#include <QClipboard>

#include "core/json.hpp"
#include "gui/charts/bar_chart.hpp"
#include "gui/owner_tray.hpp"
#include "tests/gui/desktop.hpp"
#include "tests/support/services/services.hpp"
#include "tests/system/snmp/snmpd.hpp"

namespace blomers::gui {
namespace {

class Administration : public Desktop {
 protected:
  void connect_as_submitter(const test::RunningScheduler& scheduler) {
    connect_to(scheduler.address(),
               scheduler.call("tokens.create", {{"user", "ada"}, {"role", "submitter"}}).at("token"));
    ASSERT_TRUE(shows("identity", "ada (submitter)"));
  }

  void connect_as_admin(const test::RunningScheduler& scheduler) {
    connect_to(scheduler.socket());
    ASSERT_TRUE(shows("identity", "(admin)"));
  }

  void choose_on(const QString& table, const QString& row, const QString& entry) {
    open_menu(table, row_of(table, row));
    choose(entry);
  }

  bool is_refused_on(const QString& table, const QString& row, const QString& entry) {
    open_menu(table, row_of(table, row));
    return refusal_of(entry).contains("you need the role admin");
  }

  bool is_refused(const QString& button) {
    click(button);
    return text_of("outcome").contains("you need the role admin") &&
           QApplication::activeModalWidget() == nullptr;
  }
};

TEST_F(Administration, InvitesDrainsResumesAndRemovesANode) {
  const test::RunningAgent n1("n1");
  const test::RunningAgent n2("n2", 8);
  const test::RunningScheduler scheduler({"--agent", n1.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  scheduler.call("nodes.drain", {{"node", "n1"}});
  connect_as_submitter(scheduler);
  window().show_view("pool");
  for (const char* entry : {"Drain", "Resume", "Remove"})
    EXPECT_TRUE(is_refused_on("nodes", "n1|", entry)) << entry;
  EXPECT_TRUE(is_refused("Invite"));

  connect_as_admin(scheduler);
  EXPECT_TRUE(shows("pool summary", "0 of 4 cores"));
  choose_on("nodes", "n1||○ drained", "Resume");
  EXPECT_TRUE(shows("nodes", "n1||● ok"));
  auto& map = find<HeatMap>("heat map");
  open_menu(map, map.area_of("n1").center());
  choose("Drain");
  type("drain reason", "new <b>disk");
  type("drain length", "soon");
  click("accept");
  EXPECT_TRUE(shows("form fault", "soon"));
  type("drain length", "2h");
  click("accept");
  EXPECT_TRUE(shows("nodes", "n1||○ drained"));
  const Json drain = scheduler.node("n1").at("drains").at(0);
  EXPECT_EQ(drain.at("reason"), "new <b>disk");
  EXPECT_NEAR(drain.at("until").get<double>() - drain.at("from").get<double>(), 7200, 60);

  click("Invite");
  type("invitation address", to_qt(scheduler.address()));
  click("accept");
  ASSERT_TRUE(wait_until([&] { return window().findChild<QWidget*>("invitation") != nullptr; }));
  click("accept");
  const QStringList words = QApplication::clipboard()->text().split(' ');
  ASSERT_EQ(words.mid(0, 2).join(' '), "blomers-agent --join");
  const test::Outcome joined =
      test::run({test::program_path("blomers-agent"), "--state-dir", n2.state_dir(), "--join",
                 words.value(2).toStdString(), words.value(3).toStdString()});
  EXPECT_EQ(joined.status, 0) << joined.errors;

  choose_on("nodes", "n2||● ok", "Remove");
  click("decline");
  choose_on("nodes", "n1|", "Remove");
  click("confirm");
  EXPECT_TRUE(shows("outcome", "Removed n1"));
  EXPECT_TRUE(scheduler.node("n1").is_null());
  EXPECT_FALSE(scheduler.node("n2").is_null());
}

TEST_F(Administration, AddsTestsRemovesAndDiscoversADevice) {
  test::Snmpd snmpd("sysName core-switch\n");
  snmpd.start();
  const test::RunningAgent agent("n1");
  const test::RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  connect_as_admin(scheduler);
  window().show_view("devices");
  EXPECT_TRUE(shows("devices notice", "No device is polled"));
  click("Add a device");
  type("device address", to_qt(snmpd.address()));
  pick("device version", "3");
  type("device user", "nobody");
  type("device auth_password", "not the password");
  click("Test");
  EXPECT_TRUE(shows("form fault", "credentials"));
  pick("device version", "2c");
  type("device community", "all");
  click("Test");
  EXPECT_TRUE(shows("form fault", "answers as core-switch"));
  type("device site", "cellar");
  click("accept");
  ASSERT_TRUE(shows("devices", "core-switch|● ok|" + to_qt(snmpd.address()) + "|cellar|monitor|v2c|n1"));
  choose_on("devices", "core-switch", "Test");
  EXPECT_TRUE(shows("outcome", "answers as core-switch"));
  ASSERT_TRUE(wait_until([&] { return window().session().find_node("core-switch") != nullptr; }));
  choose_on("devices", "core-switch", "Open the node");
  EXPECT_TRUE(wait_until([&] { return find<TimeChart>("node Network traffic").isVisible(); }));
  window().show_view("devices");

  connect_as_submitter(scheduler);
  for (const char* entry : {"Test", "Remove"})
    EXPECT_TRUE(is_refused_on("devices", "core-switch", entry)) << entry;
  for (const char* button : {"Add a device", "Discover"}) EXPECT_TRUE(is_refused(button)) << button;

  connect_as_admin(scheduler);
  choose_on("devices", "core-switch", "Remove");
  click("confirm");
  EXPECT_TRUE(shows("devices notice", "No device is polled"));
  click("Discover");
  type("device range", "127.0.0.1/32");
  type("device port", QString::number(snmpd.port()));
  type("device community", "all");
  click("Search");
  ASSERT_TRUE(shows("form fault", "Found 1 device."));
  EXPECT_TRUE(scheduler.call("devices.list").at("devices").empty());
  click("accept");
  EXPECT_TRUE(shows("outcome", "Added 1 device"));
  EXPECT_TRUE(shows("devices", "core-switch|"));
}

TEST_F(Administration, AddsEditsSilencesAndRemovesARuleAndSendsATest) {
  const std::string closed = "http://127.0.0.1:" + std::to_string(test::free_port()) + "/hook";
  const std::string config = home().write(
      "scheduler.toml", "[alerts]\ninterval = '0.2s'\ngroup_wait = '0s'\nwebhooks = ['" + closed + "']\n");
  const test::RunningAgent agent("n[1]");
  const test::RunningScheduler scheduler({"--agent", agent.address(), "--config", config});
  ASSERT_TRUE(scheduler.node_becomes("n[1]", "ok"));
  connect_as_admin(scheduler);
  window().show_view("alerts");
  auto& pages = find<QTabWidget>("alert pages");
  pages.setCurrentIndex(1);
  EXPECT_TRUE(shows("receivers", "1 webhook"));
  click("Send a test");
  EXPECT_TRUE(shows("outcome", "Could not send a test alert: webhook"));
  click("Add a rule");
  type("rule name", "small");
  find<QComboBox>("rule metric").setCurrentText("memory.available_bytes");
  pick("rule side", "below");
  type("rule limit", "plenty");
  type("rule for", "0s");
  click("accept");
  EXPECT_TRUE(shows("form fault", "plenty"));
  type("rule limit", "1GiB");
  click("accept");
  EXPECT_TRUE(shows("outcome", "watches 1 series"));
  choose_on("rules", "small|● on|warning|added", "Edit");
  type("rule limit", "20GiB");
  type("rule clear", "");
  pick("rule severity", "critical");
  click("accept");
  EXPECT_TRUE(shows("rules", "small|● on|critical"));
  choose_on("rules", "node-silent|● on", "Turn off");
  EXPECT_TRUE(shows("rules", "node-silent|○ off"));

  connect_as_submitter(scheduler);
  for (const char* entry : {"Edit", "Turn off", "Remove"})
    EXPECT_TRUE(is_refused_on("rules", "small|", entry)) << entry;
  for (const char* button : {"Add a rule", "Send a test"}) EXPECT_TRUE(is_refused(button)) << button;
  pages.setCurrentIndex(0);
  EXPECT_TRUE(is_refused_on("alerts", "critical|n[1]|small", "Silence"));
  EXPECT_EQ(current_view(), "▲ Alerts (1)");

  connect_as_admin(scheduler);
  choose_on("alerts", "n[1]|small", "Silence");
  type("silence reason", "known");
  click("accept");
  EXPECT_TRUE(shows("alerts", "silenced|n[1]"));
  EXPECT_EQ(current_view(), "Alerts");
  connect_as_submitter(scheduler);
  EXPECT_TRUE(is_refused_on("silences", "|known", "End the silence"));
  connect_as_admin(scheduler);
  choose_on("silences", "|known", "End the silence");
  EXPECT_TRUE(shows("alerts", "critical|n[1]"));
  pages.setCurrentIndex(1);
  choose_on("rules", "small|", "Remove");
  click("confirm");
  EXPECT_TRUE(shows("outcome", "Removed the rule small"));
}

TEST_F(Administration, ShowsAnOwnerWhatRunsPausesItAndCountsItsUse) {
  const test::RunningAgent agent("n1");
  const test::RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  const test::Process run(
      {test::program_path("blomers"), "--server", scheduler.socket(), "run", "--engine", "local", "--spool",
       home() / "spool",
       home().write("film.xml", R"(<jobs><job name="film"><task name="wait" estimate="1m" cores="2">
                             <command>while test -e )" +
                                    home() / "film.xml" +
                                    "; do sleep 0.2; done</command></task></job></jobs>")});
  OwnerTray tray(system_clock(), to_qt(agent.socket()), Seconds{0.3});
  tray.start();
  const auto trigger = [&](const QString& entry) {
    QAction* found = nullptr;
    ASSERT_TRUE(wait_until([&] {
      for (QAction* action : tray.icon().contextMenu()->actions())
        found = action->text().remove('&') == entry ? action : found;
      return found != nullptr;
    })) << entry.toStdString()
        << " is not offered: " << tray.icon().toolTip().toStdString();
    found->trigger();
  };
  trigger("film: wait, for " + own_name());
  EXPECT_TRUE(tray.icon().toolTip().contains("runs 1 task"));
  trigger("Pause for 1 hour");
  const auto& tasks = *tray.findChild<Table*>("guest tasks")->model();
  EXPECT_TRUE(wait_until([&] { return tasks.index(0, 4).data() == "frozen"; }));
  EXPECT_TRUE(scheduler.node_becomes("n1", "paused"));
  trigger("Resume");
  EXPECT_TRUE(wait_until([&] { return tray.icon().toolTip().contains("runs 1 task"); }));
  tray.hide();

  connect_as_admin(scheduler);
  window().show_view("usage");
  EXPECT_TRUE(shows("usage", own_name() + "||"));
  const StackedBars& bars = find<BarChart>("usage chart").bars();
  EXPECT_EQ(bars.names, QStringList{own_name()});
  EXPECT_GE(bars.periods.size(), 30);
  pick("usage grouping", "By node");
  click("each period");
  EXPECT_TRUE(shows("usage", "n1|" + QDate::currentDate().toString("yyyy-")));
  connect_as_submitter(scheduler);
  EXPECT_TRUE(shows("usage scope", "your own use"));
  EXPECT_TRUE(shows("usage page notice", "No task ran"));
  std::filesystem::remove(home() / "film.xml");
}

TEST_F(Administration, TellsAUserWhoIsNotTheOwnerThatNothingWasPaused) {
  constexpr uid_t nobody = 65534;
  if (::geteuid() != 0) GTEST_SKIP() << "only root can act as another user";
  const test::RunningAgent agent("n1");
  for (const std::string& folder : {agent.folder().path().string(), agent.state_dir()})
    std::filesystem::permissions(folder, std::filesystem::perms{0755});
  OwnerTray tray(system_clock(), to_qt(agent.socket()), Seconds{0.3});
  tray.start();
  auto* const pause = tray.findChild<QPushButton*>("Pause");
  ASSERT_TRUE(wait_until([&] { return pause->isEnabled(); }));
  ASSERT_EQ(::seteuid(nobody), 0);
  pause->menu()->actions().back()->trigger();
  const auto* const fault = tray.findChild<QLabel*>("owner fault");
  EXPECT_TRUE(wait_until([&] { return fault->isVisible(); }));
  ASSERT_EQ(::seteuid(0), 0);
  EXPECT_TRUE(fault->text().contains("nor is named as its owner")) << fault->text().toStdString();
  EXPECT_FALSE(agent.call("owner.status").contains("pause"));
}

}  // namespace
}  // namespace blomers::gui
