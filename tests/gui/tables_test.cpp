#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <QAbstractItemModelTester>
#include <QDateTime>

#include "core/error.hpp"
#include "core/json.hpp"
#include "gui/charts/heat_layout.hpp"
#include "gui/model/access.hpp"
#include "gui/model/tables/overview.hpp"
#include "gui/model/tables/pool_model.hpp"
#include "gui/model/tables/usage.hpp"
#include "gui/remote/parse.hpp"
#include "gui/requests/job_file.hpp"
#include "tests/support/folder.hpp"

namespace blomers::gui {
namespace {

constexpr auto fatal = QAbstractItemModelTester::FailureReportingMode::Fatal;

std::string column_of(const QAbstractItemModel& model, int column) {
  QStringList texts;
  for (int row = 0; row < model.rowCount(); ++row) texts << model.index(row, column).data().toString();
  return texts.join('|').toStdString();
}

std::vector<Node> small_pool() {
  return read_nodes(parse_json(R"({"nodes": [
    {"id": "a", "name": "n10", "site": "lyon", "status": "ok", "cpu": {"status": "ok", "count": 8, "used": 0.25},
     "memory": {"status": "ok", "total_bytes": 4096, "available_bytes": 1024}},
    {"id": "b", "name": "n2", "site": "oslo", "status": "ok", "cpu": {"status": "ok", "count": 4, "used": 1}},
    {"id": "c", "name": "N3", "site": "lyon", "status": "stale", "cpu": {"status": "ok", "count": 16, "used": 0}},
    {"name": "10.0.0.9:7470", "status": "unreachable", "error": "refused"}]})"));
}

TEST(TableModel, BecomesAnyListOfRowsAndKeepsTrackOfHeldOnes) {
  EXPECT_TRUE(rc::check([] {
    TableModel table({"key", "round"});
    SortedTable sorted(table);
    const QAbstractItemModelTester table_tester(&table, fatal);
    const QAbstractItemModelTester sorted_tester(&sorted, fatal);
    sorted.sort(0);
    for (int round = 0; round < 3; ++round) {
      const QPersistentModelIndex held = table.index(0, 0);
      const QString held_key = held.data().toString();
      QStringList keys;
      std::vector<Row> rows;
      for (const int key :
           *rc::gen::resize(8, rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 100)))) {
        keys << QString::number(key);
        rows.push_back({keys.back(), {{keys.back()}, {QString::number(round)}}});
      }
      table.replace(rows);
      RC_ASSERT(column_of(table, 0) == keys.join('|').toStdString());
      RC_ASSERT(held.isValid() == keys.contains(held_key));
      RC_ASSERT(!held.isValid() || held.data() == held_key);
    }
  }));
}

TEST(PoolModel, TellsStaleAndAbsentFromZeroAndSortsAndFilters) {
  PoolModel pool;
  PoolFilter filter(pool);
  const QAbstractItemModelTester pool_tester(&pool, fatal);
  const QAbstractItemModelTester filter_tester(&filter, fatal);
  pool.set_nodes(small_pool(), 0);
  filter.sort(3);
  EXPECT_EQ(column_of(filter, 3), "—|0 of 4|6 of 8|(16 of 16)");
  filter.sort(0);
  EXPECT_EQ(column_of(filter, 0), "10.0.0.9:7470|n2|N3|n10");
  EXPECT_EQ(column_of(filter, 2), "✕ unreachable|● ok|✕ down|● ok");
  EXPECT_TRUE(nodes_csv(filter.nodes()).contains("N3,lyon,stale,"));
  EXPECT_EQ(summarise(filter.nodes()).toStdString(),
            "4 nodes (2 down), 6 of 28 cores and 1 KiB of memory free");

  const std::vector<std::pair<PoolCriteria, std::string>> cases{{{.name = "n3"}, "N3"},
                                                                {{.location = "lyon"}, "N3|n10"},
                                                                {{.cores = 5}, "n10"},
                                                                {{.memory = 1025}, ""},
                                                                {{.ids = QSet<QString>{"b"}}, "n2"}};
  for (const auto& [criteria, names] : cases) {
    filter.set_criteria(criteria);
    EXPECT_EQ(column_of(filter, 0), names);
  }
  pool.set_nodes({}, 0);
  EXPECT_EQ(filter.rowCount(), 0);
}

TEST(HeatLayout, FitsAThousandNodesOnScreen) {
  std::vector<Node> nodes;
  nodes.reserve(1000);
  for (int n = 0; n < 1000; ++n) nodes.push_back({QString::number(n), "n", QString::number(n % 4)});
  const HeatLayout layout(nodes, {1100, 250}, {40, 15});
  EXPECT_LE(layout.height, 250);
  ASSERT_EQ(layout.tiles.size(), 1000);
  for (const HeatLayout::Tile& tile : layout.tiles) EXPECT_EQ(layout.tile_at(tile.area.center()), &tile);
  EXPECT_EQ(layout.neighbour("0", {1, 0})->node.id, "4");
  EXPECT_EQ(layout.neighbour("0", {0, 1})->area.left(), 0);
}

TEST(HeatLayout, KeepsNamesWhileThereIsRoom) {
  std::vector<Node> nodes;
  nodes.reserve(60);
  for (int n = 0; n < 60; ++n) nodes.push_back({QString::number(n), "render-17", QString::number(n % 6)});
  EXPECT_EQ(HeatLayout(nodes, {1100, 400}, {65, 15}).label, HeatLayout::Label::name_and_value);
  EXPECT_EQ(HeatLayout(nodes, {780, 200}, {65, 15}).label, HeatLayout::Label::name);
}

TEST(HeatLayout, GivesLongNamesTheWidthThatIsLeftOver) {
  const std::vector<Node> nodes(40, {"id", "compute-epyc-005.hpc"});
  const HeatLayout layout(nodes, {780, 240}, {170, 15});
  ASSERT_EQ(layout.label, HeatLayout::Label::name);
  EXPECT_GT(layout.tiles.front().area.width(), 170);
  for (const HeatLayout::Tile& tile : layout.tiles) EXPECT_LT(tile.area.right(), 780);
}

TEST(Alert, DoesNotRepeatItsSubjectInItsRow) {
  const auto text_of = [](const QString& subject, const QString& message, const QStringList& nodes = {}) {
    const Cell cell = alert_message_cell({.subject = subject, .messages = {message}, .nodes = nodes});
    EXPECT_EQ(cell.hint, message);
    return cell.text;
  };
  EXPECT_EQ(text_of("n1", "n1: disk use of / is 98%"), "Disk use of / is 98%");
  EXPECT_EQ(text_of("n1", "n1 is down: no answer"), "Down: no answer");
  EXPECT_EQ(text_of("n1", "n10 is down: no answer"), "n10 is down: no answer");
  EXPECT_EQ(
      text_of("fit", R"(the job "fit" of bob has failed: 1 of 2 tasks failed; see "blomers explain 7")"),
      "It has failed: 1 of 2 tasks failed");
  EXPECT_EQ(text_of("hall", "n1 is down", {"n1", "n2"}), "2 nodes: n1 is down");
}

TEST(Node, CountsAsFreeOnlyIfItTakesWorkAndIsWellOnlyWithoutAlerts) {
  Json list = parse_json(R"({"nodes": [
    {"name": "a", "status": "ok", "alert": {"rule": "disk-full", "severity": "critical", "message": "/home is full"}},
    {"name": "b", "status": "ok", "alert": {"rule": "disk-full", "severity": "critical", "silenced": true}},
    {"name": "c", "status": "drained", "alert": {"rule": "memory-low", "severity": "warning"}},
    {"name": "d", "status": "ok", "role": "monitor", "error": "it is only monitored"},
    {"name": "e", "status": "paused", "error": "by ada"}]})");
  for (Json& node : list["nodes"]) node["cpu"] = {{"status", "ok"}, {"count", 4}, {"used", 0}};
  PoolModel pool;
  pool.set_nodes(read_nodes(list), 0);
  EXPECT_EQ(column_of(pool, 2), "◆ disk-full|● ok|▲ memory-low, drained|○ monitored|○ paused");
  EXPECT_TRUE(summarise(read_nodes(list)).startsWith("5 nodes (2 with a problem), 8 of 16 cores"));
}

TEST(Overview, ListsEachProblemOnceAndTheWorstFirst) {
  const std::vector<Alert> alerts{
      {.id = 1, .rule = "memory-low", .subject = "n2", .nodes = {"n2"}},
      {.id = 2, .rule = "node-silent", .subject = "N3", .silenced = true, .nodes = {"N3"}},
      {.id = 3, .rule = "job-cannot-start", .subject = "huge", .critical = true, .job = 7},
      {.id = 4, .rule = "disk-full", .subject = "n10", .ended = 5}};
  const std::vector<QueuedJob> jobs{{.id = 7, .name = "huge", .state = "queued", .unplaced = 1},
                                    {.id = 8, .name = "slow", .state = "running", .late = true},
                                    {.id = 9, .name = "over", .state = "done", .late = true}};
  TableModel table(problem_titles());
  table.replace(problem_rows(problems_of({}, alerts, small_pool(), jobs), 0));
  EXPECT_EQ(column_of(table, 1), "10.0.0.9:7470|huge|n2|slow");
}

TEST(Standby, IsAtRiskUnlessItIsInStep) {
  const auto read = [](std::string_view text) { return read_standby(parse_json(text)); };
  EXPECT_EQ(read(R"({"role": "primary"})").state, Standby::State::none);
  EXPECT_EQ(read(R"({"role": "primary", "peer": {"state": "in step", "connected": true}})").state,
            Standby::State::in_step);
  EXPECT_EQ(read(R"({"role": "primary", "peer": {"state": "lost"}})").summary, "Standby lost");
  EXPECT_EQ(read(R"({"role": "standby", "peer": {"state": "in step", "connected": false}})").state,
            Standby::State::at_risk);
}

TEST(Usage, FillsEmptyPeriodsAndSumsTheSmallestUsers) {
  const double start = static_cast<double>(QDate(2027, 1, 1).startOfDay().toSecsSinceEpoch());
  UsageReport report;
  for (int n = 1; n <= 4; ++n)
    report.totals.push_back({.name = QString("u%1").arg(n), .period = "2027-01-03", .core_hours = n});
  report.by_period = report.totals;
  const StackedBars bars = usage_bars(report, usage_measures.front(), {start, start + 4 * 86400}, 3);
  EXPECT_EQ(bars.names, (QStringList{"u4", "u3", "2 others"}));
  EXPECT_EQ(bars.amounts.back(), (std::vector<double>{0, 0, 3, 0}));
  EXPECT_EQ(bars.total(2), 10);
}

TEST(SettingsModel, HoldsEditsApartFromWhatTheAgentSays) {
  SettingsModel settings;
  const QAbstractItemModelTester tester(&settings, fatal);
  const std::vector<Setting> current = read_settings(
      parse_json(R"({"settings": {"cpu.interval": "5s", "cpu.steps": "1s"}, "changed": ["cpu.steps"]})"));
  settings.set_settings(current);
  EXPECT_FALSE(settings.setData(settings.index(0, 1), "1s", Qt::EditRole));
  settings.set_editable(true);
  EXPECT_TRUE(settings.setData(settings.index(0, 1), " 1s", Qt::EditRole));
  settings.reset_to_default("cpu.steps");
  settings.set_settings(current);
  EXPECT_EQ(settings.changes(), (SettingChanges{{"cpu.interval", "1s"}, {"cpu.steps", std::nullopt}}));
  settings.discard_changes();
  EXPECT_EQ(column_of(settings, 1), "5s|1s");
}

TEST(Federation, DrawsThisSiteAndItsPartnersFirst) {
  const Federation federation = read_federation(parse_json(R"({
    "sites": [{"id": "a", "name": "near", "hops": 1}, {"id": "b", "name": "far", "hops": 3}, {"id": "c", "name": "home"}],
    "work": [{"from": "c", "to": "b", "state": "accepted"}, {"from": "c", "to": "b", "state": "done"},
             {"from": "c", "to": "a", "state": "returned"}],
    "promises": {"guaranteed": {"kept": 2, "broken": 1}, "guests": {"kept": 1}}})"));
  ASSERT_EQ(flows_of(federation).size(), 1);
  EXPECT_EQ(flows_of(federation)[0].label(), "1 job under way, 1 done");
  EXPECT_EQ(nearest_sites(federation, 2).back().name, "far");
  EXPECT_EQ(summarise(federation), "3 sites, 1 job delegated; 3 promises kept, 1 broken");
}

TEST(JobFile, FindsWhatItNamesInItsOwnFolder) {
  const test::ScratchFolder folder;
  folder.write("a.scan", "");
  folder.write("step.sub", "executable = /bin/true\nqueue\n");
  const auto open = [&](const std::string& name, std::string_view text) {
    return read_job_file(to_qt(folder.write(name, text)), Timestamp{});
  };
  const JobFile sweep = open("sweep.xml", R"(<jobs><job name="j"><task name="t" estimate="1s">
    <sweep name="F" files="*.scan"/><command>wc "$F"</command></task></job></jobs>)");
  EXPECT_NE(dump_json(sweep.params->at("jobs")).find(R"("a.scan")"), std::string::npos);
  EXPECT_EQ(sweep.folder, std::string(folder.path()));
  EXPECT_EQ(open("steps.dag", "JOB one step.sub\n").params->at("jobs").size(), 1);
  EXPECT_THROW(open("steps.dag", "JOB one missing.sub\n"), InputError);
}

TEST(Alerts, CountOnlyThoseThatFireUnsilenced) {
  const Alerts all = read_alerts(parse_json(R"({"alerts": [
    {"id": 3, "severity": "critical", "subject": "n1", "message": "full", "also": ["filling"]},
    {"id": 2, "silenced": true}, {"id": 1, "ended": "2026-01-01T00:00:00Z"}]})"));
  TableModel table(alert_titles());
  const QAbstractItemModelTester tester(&table, fatal);
  table.replace(alert_rows(all, 0));
  EXPECT_EQ(column_of(table, 0), "◆ critical|silenced|resolved");
  EXPECT_EQ(column_of(table, 5), "full; filling||");
  EXPECT_EQ(std::ranges::count_if(all.alerts, &Alert::needs_attention), 1);
}

TEST(Access, SaysWhyAnActionIsRefused) {
  Access access{{.server = "lyon:7471"}, {{.phase = ConnectionState::Phase::up, .role = wire::Role::reader}}};
  EXPECT_TRUE(access.refusal(wire::Role::reader, "look").isEmpty());
  EXPECT_TRUE(
      access.refusal(wire::Role::submitter, "submit").contains("role submitter, and you are anonymous"));
  access.connections = {{"lyon:7471", ConnectionState::Phase::down, "reset", true}};
  EXPECT_TRUE(access.problem().startsWith("Lost the scheduler at lyon:7471: reset."));
}

TEST(Format, KeepsNamesAsText) {
  EXPECT_TRUE(plain_tooltip("<b>x</b>").contains("&lt;b&gt;x&lt;/b&gt;"));
  EXPECT_EQ(csv_text("=1+1").toStdString(), "'=1+1");
  EXPECT_EQ(csv_text("a,\"b\"").toStdString(), R"("a,""b""")");
}

TEST(Parse, RefusesAnswersOfTheWrongShape) {
  EXPECT_THROW(read_nodes(parse_json(R"({"nodes": 1})")), InputError);
  EXPECT_THROW(read_nodes(parse_json(R"({"nodes": [{"cpu": {"count": "8"}}]})")), InputError);
  EXPECT_THROW(read_history(parse_json(R"({"resolution": 1, "series": [{"points": [{}]}]})")), InputError);
}

}  // namespace
}  // namespace blomers::gui
