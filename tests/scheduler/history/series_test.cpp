// What the scheduler takes from reports: all their fields, their main series, and the pool's use.
#include <gmock/gmock.h>

#include <cmath>

#include "core/json.hpp"
#include "reports/formats/json.hpp"
#include "reports/formats/prometheus.hpp"
#include "scheduler/history/main_series.hpp"
#include "scheduler/history/pool_use.hpp"

namespace blomers::service {
namespace {

using reports::FlatReport;
using reports::Resource;
using testing::ElementsAre;

template <class AnyReport>
Json report_json(const AnyReport& report) {
  reports::JsonWriter json;
  write_json(json, report);
  return parse_json(json.take());
}

FlatReport flat(Resource resource, const char* text) {
  return {resource, parse_json(text), from_unix_seconds(7)};
}

std::vector<std::string> column_names(const reports::Row& row) {
  std::vector<std::string> names;
  for (const reports::Series& series : *row.columns) names.push_back(series.name);
  return names;
}

TEST(FlatReport, GivesTheSameJsonAndMetricsAsTheReportThatWasSent) {
  const reports::Consumer job{.name = "film", .user = "ada", .program = "blender", .blocked = 2, .used = 0.5};
  const std::vector<std::pair<Resource, reports::Values>> samples{
      {Resource::cpu, reports::Cpu{.count = 4, .used = 0.25, .model = "Z80"}},
      {Resource::network,
       reports::Network{{{.name = "e\"0", .state = reports::LinkState::down, .received_bytes = 5}}}},
      {Resource::storage,
       reports::Storage{{{.name = "/", .holds_work_folder = true, .total = Bytes{9}},
                         {.name = "/nfs", .status = reports::Status::stale, .total = Bytes{3}}},
                        {{.name = "sda", .busy = 1}}}},
      {Resource::gpu,
       reports::Gpus{"550", {{.name = "nvidia0", .status = reports::Status::failed, .error = "lost"}}}},
      {Resource::processes,
       reports::Processes{.count = 3, .items = {job}, .users = {{.name = "ada", .cores = 2}}}},
      {Resource::system,
       reports::System{.uptime = Seconds{5}, .logins = std::vector<reports::Login>{{"ada", 2}}}}};
  for (const auto& [resource, values] : samples) {
    reports::Snapshot sent;
    sent[resource] = std::make_shared<const reports::Report>(
        reports::Report{{values}, resource, from_unix_seconds(100), Seconds{5}, {3, 1}});
    Json json = report_json(*sent[resource]);
    reports::PerResource<std::shared_ptr<const FlatReport>> kept;
    kept[resource] = std::make_shared<const FlatReport>(resource, json, Timestamp{});
    json.erase("processors");
    EXPECT_EQ(report_json(*kept[resource]), json);

    reports::PerResource<bool> heard;
    heard[resource] = true;
    reports::PrometheusPage agents;
    reports::PrometheusPage schedulers;
    agents.add({"id", "n1"}, sent);
    schedulers.add({"id", "n1"}, kept, heard);
    EXPECT_EQ(schedulers.text(), agents.text());
  }
}

TEST(FlatReport, LeavesOutWhatHasTheWrongTypeAndItemsPastItsLimit) {
  const FlatReport odd = flat(Resource::storage, R"({"status": "new", "time": "now", "devices": 5,
      "items": [7, {"name": 1}, {"name": "/", "used": "full", "total_bytes": 9, "type": 3}]})");
  EXPECT_EQ(odd.status, reports::Status::failed);
  EXPECT_EQ(unix_seconds(odd.time), 7);
  ASSERT_EQ(odd.items().size(), 2U);
  EXPECT_EQ(odd.number(odd.items()[1], "used"), std::nullopt);
  EXPECT_EQ(odd.number(odd.items()[1], "total_bytes"), 9);
  EXPECT_EQ(odd.items()[1].text("type"), "");
  const Json many{{"items", std::vector(FlatReport::most_items + 1, Json{{"name", "x"}})}};
  EXPECT_EQ(FlatReport(Resource::network, many, {}).items().size(), FlatReport::most_items + 1);
}

TEST(MainSeries, KeepTheirColumnsUntilAnItemComesOrGoes) {
  reports::Row row;
  update_main_row(row, flat(Resource::network, R"({"items": [
      {"name": "eth0:1", "receive_bytes_per_second": 5, "errors_per_second": 1},
      {"name": "veth7", "in_total": false, "loopback": false, "receive_bytes_per_second": 9}]})"));
  EXPECT_THAT(column_names(row), ElementsAre("network.receive_bytes_per_second:eth0:1"));
  EXPECT_THAT(row.values, ElementsAre(5));

  const reports::Columns before = row.columns;
  update_main_row(
      row, flat(Resource::network,
                R"({"items": [{"name": "eth0:1", "status": "stale", "receive_bytes_per_second": 5}]})"));
  EXPECT_EQ(row.columns, before);
  EXPECT_THAT(row.values, ElementsAre(testing::IsNan()));

  update_main_row(row, flat(Resource::network, R"({"items": [{"name": "eth1", "receive_bytes_per_second": 2},
      {"name": "eth1", "receive_bytes_per_second": 3}]})"));
  EXPECT_THAT(column_names(row), ElementsAre("network.receive_bytes_per_second:eth1"));
  EXPECT_THAT(row.values, ElementsAre(2));
}

class PoolUseTest : public testing::Test {
 protected:
  PoolUseTest() {
    node.capacity = nodes::Capacity{{8, Bytes{1000}, Bytes{500}}, 1.5, Bytes{300}, Bytes{100}};
    node.unavailable.clear();
    node.is_down = false;
  }

  PoolUse use(const model::NodeEntry* entry = nullptr) const {
    PoolUse sum;
    sum.add(node, entry, held);
    return sum;
  }

  nodes::LiveNode node;
  nodes::Held held{.tasks = 1, .sizes = {2, Bytes{200}}};
};

TEST_F(PoolUseTest, SplitsANodeBetweenOwnersJobsAndWhatIsFree) {
  EXPECT_THAT(use().cores.parts(), ElementsAre(1.5, 2, 4.5, 0));
  EXPECT_THAT(use().memory.parts(), ElementsAre(300, 200, 500, 0));
  EXPECT_THAT(use().disk.parts(), ElementsAre(100, 0, 400, 0));
  node.own_use.memory = Bytes{900};
  EXPECT_THAT(use().memory.parts(), ElementsAre(100, 900, 0, 0));
}

TEST_F(PoolUseTest, NothingIsFreeOnANodeThatTakesNoWork) {
  node.in_drain = true;
  EXPECT_THAT(use().cores.parts(), ElementsAre(1.5, 2, 0, 4.5));
  node.in_drain = false;
  node.owner_state.pause.emplace();
  EXPECT_THAT(use().cores.parts(), ElementsAre(1.5, 2, 0, 4.5));
  node.is_down = true;
  EXPECT_THAT(use().cores.parts(), ElementsAre(0, 0, 0, 8));
  node.role = reports::NodeRole::monitor;
  EXPECT_THAT(use().cores.parts(), ElementsAre(0, 0, 0, 0));
}

TEST_F(PoolUseTest, FollowsThePoolFilesSizesShareAndGpus) {
  const model::NodeEntry entry{.cores = 16, .resources = {{"gpu", 3}}, .rules = {.share = 0.5}};
  held.gpu_ids = {"1"};
  EXPECT_THAT(use(&entry).cores.parts(), ElementsAre(1.5, 2, 6, 6.5));
  EXPECT_THAT(use(&entry).gpus.parts(), ElementsAre(0, 1, 2, 0));
}

}  // namespace
}  // namespace blomers::service
