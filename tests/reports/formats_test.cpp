#include <gmock/gmock.h>

#include "core/json.hpp"
#include "reports/formats/json.hpp"
#include "reports/formats/prometheus.hpp"
#include "reports/formats/result_xml.hpp"
#include "reports/formats/statistics_xml.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::reports {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string awkward_name = "/a \"b\" <c>&\\ \n\x1b[2J \xff \uffff é";
const NodeIdentity awkward_node{"id", awkward_name, "lyon"};

SharedReport shared(Resource resource, Values values) {
  return std::make_shared<Report>(
      Report{{std::move(values)}, resource, from_unix_seconds(1'800'000'000.25), Seconds{5}});
}

/// With every numeric field of every resource.
Snapshot full_snapshot() {
  const Size size = gibibytes(20'000);
  const Throughput rate = BytesPerSecond{1.5};
  const Pressure pressure{0.1, 0.1};
  const auto packages = std::make_shared<std::vector<Package>>(1, Package{"gcc", "12", "dpkg"});
  const Consumer consumer{awkward_name, awkward_name, "sh", 7, 1, 1, 0.5, 1, size, rate, rate};
  const std::array<Values, all_resources.size()> values{
      Cpu{2, 1.5, 0.5, 0.1, 0.1, 0.1, 0.1, 1, 1, 1, pressure, awkward_name, 2e9, {{0, 0.5, 2e9}}},
      Memory{size, size, size, size, size, size, pressure},
      Network{{{awkward_name, Status::ok, 2, LinkState::up, false, rate, rate, rate, 0, 0, UINT64_MAX, 1, 1,
                1, 1, 1, 1, 1}}},
      Storage{{{awkward_name, Status::ok, "/dev/a", "ext4", false, true, size, size, size, 9, 9}},
              {{"sda", Status::ok, rate, rate, 1, 1, 0.5}},
              pressure},
      Software{"Debian", "6.1", "x86_64", packages},
      Watch{{{awkward_name, Status::ok, 1, 0.5, size, rate, rate}}},
      Statsd{{{awkward_name, MetricKind::timer, 1, 1, 1, 1}}, 0},
      Gpus{"550",
           {{awkward_name, Status::ok, "", "nvidia", awkward_name, "GPU-1", "0", false, 0.5, size, size, 60,
             200, 9, 1, 1, size}}},
      Processes{9, Seconds{5}, 0.5, {consumer, consumer}, {consumer}},
      System{awkward_name,
             awkward_name,
             Seconds{60},
             false,
             1,
             1,
             std::vector<Login>{{awkward_name, 2}},
             {{awkward_name, 40, 90}}}};
  Snapshot snapshot;
  for (const Resource resource : all_resources)
    snapshot[resource] = shared(resource, values[static_cast<std::size_t>(resource)]);
  return snapshot;
}

template <class... Parts>
Json as_json(const Parts&... parts) {
  JsonWriter json;
  write_json(json, parts...);
  return parse_json(json.take());
}

StatisticalReport statistics_of(const Report& report) {
  SampleRun run;
  run.add(RowBuilder().make(report, Seconds{5}));
  return run.report(report.resource);
}

test::Outcome validate_xml(const std::string& xml) {
  return test::run({"xmllint", "--noout", "--schema", test::source_path("reports/statistics.xsd"), "-"},
                   {.input = xml});
}

TEST(JsonFormat, LeavesOutWhatWasNotMeasuredAndKeepsNumbersExact) {
  const Json cpu = as_json(*shared(Resource::cpu, Cpu{.count = 4, .steal = 0.0}));
  EXPECT_FALSE(cpu.contains("used"));
  EXPECT_EQ(cpu["steal"], 0);
  EXPECT_EQ(cpu["time"], 1'800'000'000.25);

  const Snapshot snapshot = full_snapshot();
  EXPECT_EQ(as_json(*snapshot[Resource::memory])["total_bytes"].dump(), "21474836480000");
  const Json link = as_json(*snapshot[Resource::network])["items"][0];
  EXPECT_EQ(link["received_bytes"], UINT64_MAX);
  EXPECT_EQ(link["name"], "/a \"b\" <c>&\\ \n\x1b[2J \ufffd \uffff é");
}

TEST(XmlFormat, IsValidUnderTheSchemaAndHasTheFieldsOfTheJsonForm) {
  Json result;
  for (const SharedReport& report : full_snapshot().values) {
    const StatisticalReport statistics = statistics_of(*report);
    const std::string xml = to_xml(awkward_node, statistics);
    result["reports"][std::string(name_of(report->resource))] = xml;
    Json fields = as_json(awkward_node, statistics);
    fields.update(Json(fields["series"].back()));
    fields.erase("series");
    for (const auto& field : fields.items()) EXPECT_THAT(xml, HasSubstr(' ' + field.key() + "=\""));
  }
  std::string xml = join_statistics(result);
  const test::Outcome outcome = validate_xml(xml);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_NE(validate_xml(xml.replace(xml.find(" p95="), 4, " p96")).status, 0);
}

TEST(PrometheusFormat, IsCleanUnderPromtoolAndHidesOldValues) {
  PrometheusPage page;
  Snapshot snapshot = full_snapshot();
  page.add(awkward_node, snapshot);
  Report stale = *snapshot[Resource::cpu];
  stale.status = Status::stale;
  snapshot[Resource::cpu] = std::make_shared<Report>(stale);
  page.add({"other", "n2", ""}, snapshot);

  const test::Outcome outcome = test::run({"promtool", "check", "metrics"}, {.input = page.text()});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors + outcome.output, "");
  EXPECT_THAT(page.text(), HasSubstr("blomers_subagent_up{node=\"n2\",resource=\"cpu\"} 0\n"));
  EXPECT_THAT(page.text(), HasSubstr("blomers_storage_disk_busy_ratio{node=\"n2\",disk=\"sda\"} 0.5\n"));
  EXPECT_THAT(page.text(), Not(HasSubstr("blomers_cpu_used_ratio{node=\"n2\"}")));
}

TEST(ResultXml, KeepsNamesAsText) {
  Json snapshot{{"node", "n1\x1b"}, {"bad name=\"", 1}};
  for (const SharedReport& report : full_snapshot().values)
    snapshot["resources"][std::string(name_of(report->resource))] = as_json(*report);
  const std::string xml = result_to_xml("snapshot", snapshot);
  EXPECT_EQ(test::run({"xmllint", "--xpath", "string(//storage/device/@name)", "-"}, {.input = xml}).output,
            "sda\n");
}

}  // namespace
}  // namespace blomers::reports
