#include <utility>

#include "tests/scheduler/alerts/site.hpp"

namespace blomers::alerts {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Settings settings_of(std::string_view toml) {
  Settings read;
  const settings::File file = settings::parse_settings(toml, "f");
  for (const settings::Section& section : file.sections) add_threshold(read.rules, section);
  settings::apply_settings(keys_of(read), file.settings);
  return read;
}

TEST(Thresholds, ASpikeIsNoAlertAndAValueAroundTheLimitIsOne) {
  Site site;
  std::optional<double>& used = site.nodes[0][Metric::storage_used];
  EXPECT_THAT(site.pass(50s, [&] { used = 0.99; }), IsEmpty());
  EXPECT_THAT(site.pass(5min, [&] { used = 0.5; }), IsEmpty());
  EXPECT_THAT(site.pass(2min, [&] { used = 0.96; }),
              ElementsAre("1 critical: n1: disk use is 96%, above 95%"));
  for (const double level : {0.94, 0.96, 0.94, 0.96})
    EXPECT_THAT(site.pass(10min, [&] { used = level; }), IsEmpty());
  EXPECT_THAT(site.pass(1h, [&] { used = used > 0.9 ? 0.5 : 0.99; }), IsEmpty());
  EXPECT_THAT(site.pass(2min, [&] { used = 0.92; }), ElementsAre(HasSubstr("1 resolved")));
}

TEST(Thresholds, AGpuThatStaysHotOrHasFailedIsAnAlert) {
  Site site(2);
  site.nodes[0][Metric::gpu_temperature] = 93;
  site.nodes[1].gpu_fault = "the GPU nvidia1 has failed";
  EXPECT_THAT(site.pass(2min), ElementsAre("1 critical: n2: the GPU nvidia1 has failed"));
  EXPECT_THAT(site.pass(5min), ElementsAre("2 warning: n1: GPU temperature is 93 °C, above 90 °C"));
  site.nodes[1].gpu_fault.clear();
  EXPECT_THAT(site.pass(2min), ElementsAre(HasSubstr("1 resolved")));
  EXPECT_EQ(settings_of("[[threshold]]\nname = 'gpu-hot'\nmetric = 'gpu.temperature'\nabove = 80")
                .rules.thresholds.back()
                .limit,
            80);
}

TEST(Thresholds, CustomOnesTakeUnitsAndNodes) {
  Site site(2);
  site.rules = settings_of(
                   "[[threshold]]\nbelow = '2 GiB'\nname = 'tight'\nmetric = 'Memory.Available'\nnodes = "
                   "'*2'\nfor = '10s'")
                   .rules;
  for (NodeReading& node : site.nodes) node[Metric::memory_available] = 0x1p30;
  EXPECT_THAT(site.pass(30s),
              ElementsAre(testing::MatchesRegex("1 warning: n2: available memory is 1.*GiB, below 2.*GiB")));
  site.rules.disabled = {"tight"};
  EXPECT_THAT(site.pass(5s), ElementsAre(HasSubstr("resolved")));
}

TEST(Rules, BadSettingsNameTheirLineAndCause) {
  const std::string rule = "[[threshold]]\nname = 'a'\nmetric = 'cpu.used'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {rule, "f:1: a threshold needs"},
      {rule + "above = '2GiB'", "f:4: above"},
      {rule + "above = '80%'\nclear = '90%'", "good side"},
      {rule + "above = 0.8\nseverity = 'grave'", "not one of warning, critical"},
      {"[[threshold]]\nname = 'anomaly'\nmetric = 'cpu.used'\nabove = 0.5", "built-in"},
      {"[alerts]\ndisabled = ['anomally']", "f:2: alerts.disabled: there is no rule"},
      {"[alerts]\nanomaly_margin = nan", "from 0 to 10"},
      {"[alerts]\ntrap_sinks = ['/run/x']", "not HOST"},
      {"[alerts]\nwebhooks = ['file:///x']", "must start with http"}};
  for (const auto& [toml, cause] : cases) {
    const auto read = [&text = toml] { settings_of(text); };
    EXPECT_THAT(read, testing::ThrowsMessage<InputError>(HasSubstr(cause))) << toml;
  }
  EXPECT_THAT(settings_of("alerts.webhooks = ['http://a/?x=1', 'https://b']").webhooks,
              ElementsAre("http://a/?x=1", "https://b"));
}

TEST(Disk, OneThatFillsSteadilyIsReportedHoursAhead) {
  Site site;
  double& left = site.nodes[0][Metric::storage_available].emplace(100e9);
  const auto write = [&] { left -= 10e9 / 720; };  // 10 GB an hour
  EXPECT_THAT(site.pass(230min, write), IsEmpty());
  EXPECT_THAT(site.pass(2h, write), ElementsAre(HasSubstr("warning: n1: the disk will be full in 5h")));
  EXPECT_THAT(site.pass(1h), ElementsAre(HasSubstr("resolved")));
}

TEST(Disk, OneLargeFileOrARotatingLogIsNoTrend) {
  Site site;
  double& left = site.nodes[0][Metric::storage_available].emplace(100e9);
  site.pass(1h);
  left = 10e9;
  EXPECT_THAT(site.pass(2h), IsEmpty());
  EXPECT_THAT(site.pass(6h, [&] { left = left < 9.5e9 ? 10e9 : left - 3e6; }), IsEmpty());
}

TEST(Deadlines, ARiskWarnsAndAnExpectedMissIsCritical) {
  Site site;
  const Timestamp due = site.clock.utc() + 5h;
  site.jobs = {{"film", due, due - 1h, due - 1min}};
  EXPECT_THAT(site.pass(5min), IsEmpty());
  site.jobs[0].cautious_end = due + 10min;
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("1 warning: the job \"film\" may end 10m")));
  site.jobs[0].expected_end = due + 2min;
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("1 critical: the job \"film\" is expected to end 2m")));
  site.jobs.clear();
  EXPECT_THAT(site.pass(5s), ElementsAre(HasSubstr("1 resolved")));
}

}  // namespace
}  // namespace blomers::alerts
