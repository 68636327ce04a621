#include <rapidcheck.h>

#include <cmath>
#include <utility>

#include "core/random.hpp"
#include "scheduler/alerts/rules/series.hpp"
#include "scheduler/alerts/rules/settings.hpp"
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
  for (const settings::Section& section : file.sections) read.rules.add(read_threshold(section));
  settings::apply_settings(keys_of(read, ""), file.settings);
  check_together(read, file.settings);
  return read;
}

TEST(Thresholds, ASpikeIsNoAlertAndAValueAroundTheLimitIsOne) {
  Site site;
  const auto pass_at = [&](double used, Seconds span) {
    site.nodes[0].set_disk(used);
    return site.pass(span);
  };
  EXPECT_THAT(pass_at(0.99, 50s), IsEmpty());
  EXPECT_THAT(pass_at(0.5, 5min), IsEmpty());
  EXPECT_THAT(pass_at(0.96, 2min), ElementsAre("1 critical: n1: disk use of / is 96%, above 95%"));
  for (const double level : {0.94, 0.96, 0.94, 0.96}) EXPECT_THAT(pass_at(level, 10min), IsEmpty());
  for (int turn = 0; turn < 20; ++turn) EXPECT_THAT(pass_at(turn % 2 == 0 ? 0.5 : 0.99, 30s), IsEmpty());
  EXPECT_THAT(pass_at(0.92, 2min), ElementsAre(HasSubstr("1 resolved")));
}

TEST(Thresholds, EveryWritableFileSystemAndItsInodesAreWatched) {
  Site site;
  FakeNode& node = site.nodes[0];
  node.set_mount("/", {{"used", 0.1}, {"inodes", 0}, {"inodes_available", 0}});
  node.set_mount("/media/cd", {{"used", 1}, {"read_only", true}});
  node.set_disk(1, "/snap/core/1");
  node.set_mount("/var/\x1bmail", {{"used", 0.2}, {"inodes", 1000}, {"inodes_available", 10}});
  EXPECT_THAT(
      site.pass(5min),
      ElementsAre(testing::MatchesRegex(R"(1 critical: n1: inode use of /var/\\.*mail is 99%, above 95%)")));
}

TEST(Thresholds, AGpuThatStaysHotOrHasFailedIsAnAlert) {
  Site site(2);
  const auto show = [&](std::size_t node, const char* status, double celsius) {
    const Json gpu{
        {"name", "nvidia1"}, {"status", status}, {"error", "lost"}, {"temperature_celsius", celsius}};
    site.nodes[node].report(Resource::gpu, {{"items", Json::array({gpu})}});
  };
  show(0, "ok", 93);
  show(1, "failed", 99);
  EXPECT_THAT(site.pass(2min), ElementsAre("1 critical: n2: the GPU nvidia1 has failed: lost"));
  EXPECT_THAT(site.pass(5min),
              ElementsAre("2 warning: n1: GPU temperature of nvidia1 is 93 °C, above 90 °C"));
  show(1, "ok", 40);
  EXPECT_THAT(site.pass(2min), ElementsAre(HasSubstr("1 resolved")));
}

TEST(Thresholds, AnySeriesCanBeWatched) {
  struct Case {
    ThresholdValues rule;
    Resource resource;
    std::string bad;
    std::string good;
    std::string message;
  };
  const std::vector<Case> cases{
      {{{"metric", "cpu.load5"}, {"above", "8"}},
       Resource::cpu,
       R"({"load5": 12.5})",
       R"({"load5": 1})",
       "the load over 5 minutes is 12.5, above 8"},
      {{{"metric", "cpu.steal"}, {"above", "10%"}},
       Resource::cpu,
       R"({"steal": 0.3})",
       R"({"steal": 0})",
       "cpu.steal is 30%, above 10%"},
      {{{"metric", "memory.swap_used"}, {"above", "0.5"}},
       Resource::memory,
       R"({"swap_total_bytes": 100, "swap_free_bytes": 20})",
       R"({"swap_used": 0.1})",
       "swap use is 80%, above 50%"},
      {{{"metric", "system.temperature_celsius"}, {"above", "80"}, {"items", "nvme*"}},
       Resource::system,
       R"({"items": [{"name": "core", "temperature_celsius": 99}, {"name": "nvme0", "temperature_celsius": 85}]})",
       R"({"items": [{"name": "nvme0", "temperature_celsius": 40}]})",
       "the temperature of nvme0 is 85 °C, above 80 °C"},
      {{{"metric", "network.up:Te1/*"}, {"below", "1"}, {"except", "Te1/2"}},
       Resource::network,
       R"({"items": [{"name": "Te1/1", "state": "down"}, {"name": "Te1/2", "up": 0}, {"name": "Gi1", "up": 0}]})",
       R"({"items": [{"name": "Te1/1", "up": 1}]})",
       "Te1/1 is down"},
      {{{"metric", "watch.processes"}, {"below", "1"}},
       Resource::watch,
       R"({"items": [{"name": "sshd", "status": "absent"}]})",
       R"({"items": [{"name": "sshd", "status": "ok", "processes": 1}]})",
       "sshd is not running"},
      {{{"metric", "statsd.value"}, {"below", "-5"}},
       Resource::statsd,
       R"({"items": [{"name": "balance", "value": -7}]})",
       R"({"items": [{"name": "balance", "value": -4}]})",
       "statsd.value of balance is -7, below -5"},
      {{{"metric", "network.receive"}, {"above", "1MiB/s"}},
       Resource::network,
       R"({"items": [{"name": "a", "receive_bytes_per_second": 1048576},
                     {"name": "b", "receive_bytes_per_second": 1048576},
                     {"name": "lo", "loopback": true, "receive_bytes_per_second": 1e9}]})",
       R"({"receive_bytes_per_second": 0})",
       "incoming traffic is 2"}};
  for (const Case& each : cases) {
    Site site;
    site.add_rule("own", each.rule);
    site.nodes[0].report(each.resource, parse_json(each.bad));
    EXPECT_EQ(count_series(*site.rules.threshold("own"), site.nodes[0]), 1U) << each.message;
    EXPECT_THAT(site.pass(3min), ElementsAre(testing::StartsWith("1 warning: n1: " + each.message)));
    site.nodes[0].report(each.resource, parse_json(each.good));
    EXPECT_THAT(site.pass(3min), ElementsAre(HasSubstr("1 resolved"))) << each.message;
  }
}

TEST(Thresholds, ThoseOfTheFirstReleaseKeepTheirMeaning) {
  Site site(2);
  site.rules =
      settings_of(
          "[[threshold]]\nbelow = '2 GiB'\nname = 'tight'\nmetric = 'Memory.Available'\nnodes = '*2'\n"
          "for = '10s'\n[[threshold]]\nname = 'little'\nmetric = 'storage.available'\nbelow = '20GiB'")
          .rules;
  for (FakeNode& node : site.nodes) {
    node.report(Resource::memory, {{"available_bytes", 0x1p30}});
    node.set_mount("/boot", {{"available_bytes", 1e8}});
  }
  site.nodes[0].set_mount("/", {{"available_bytes", 1e9}});
  EXPECT_THAT(site.pass(5min),
              ElementsAre(testing::MatchesRegex("1 warning: n2: available memory is 1.*GiB, below 2.*GiB"),
                          HasSubstr("2 warning: n1: free disk of / is")));
}

TEST(Thresholds, AnEditKeepsWhatItDoesNotName) {
  const ThresholdValues old{{"metric", "cpu.used"}, {"above", "95%"}, {"clear", "93%"}, {"nodes", "a*"}};
  EXPECT_EQ(edited(old, {{"above", "95%"}, {"nodes", ""}}),
            (ThresholdValues{{"metric", "cpu.used"}, {"above", "95%"}, {"clear", "93%"}}));
  EXPECT_EQ(edited(old, {{"below", "5%"}}),
            (ThresholdValues{{"metric", "cpu.used"}, {"below", "5%"}, {"nodes", "a*"}}));
}

TEST(Rules, EverySeriesReadsAndWritesALevelOfItsUnit) {
  for (const Series& series : all_series()) {
    EXPECT_EQ(&find_series(series.name), &series);
    EXPECT_EQ(series.parse("0"), 0) << series.name;
    EXPECT_THAT(series.format(0), testing::StartsWith("0")) << series.name;
  }
}

TEST(Rules, AnyThresholdIsRefusedOrHasLevelsThatCanRaiseAndClearIt) {
  const std::vector<std::string> levels{"0",     "1",  "-3",    "0.5",    "100%", "101%", "8GiB",
                                        "1Gb/s", "5m", "1e308", "-1e308", "nan",  "",     " 2 "};
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    Random random(seed);
    ThresholdValues values{{"metric", all_series()[random.below(all_series().size())].name},
                           {random.chance(0.5) ? "above" : "below", levels[random.below(levels.size())]}};
    if (random.chance(0.3)) values["clear"] = levels[random.below(levels.size())];
    if (random.chance(0.3)) values["items"] = "a*, [";
    try {
      const Threshold rule = make_threshold("rule", values, Origin::live);
      RC_ASSERT(std::isfinite(rule.limit) && std::isfinite(rule.clear));
      RC_ASSERT_FALSE(rule.is_past(rule.clear, rule.limit));
      RC_ASSERT(rule.values == values);
    } catch (const InputError& error) {
      RC_ASSERT_FALSE(error.cause().empty());
    }
  }));
}

TEST(Rules, BadSettingsNameTheirLineAndCause) {
  const std::string rule = "[[threshold]]\nname = 'a'\nmetric = 'cpu.used'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {rule, "f:1: a threshold needs"},
      {rule + "above = '2GiB'", "f:4: above"},
      {rule + "above = '80%'\nclear = '90%'", "good side"},
      {rule + "above = 0.8\nseverity = 'grave'", "not one of warning, critical"},
      {rule + "above = 0.8\nitems = ['0']", "f:1: cpu.used has no items"},
      {"[[threshold]]\nname = 'a'\nmetric = 'cpu.lod1'\nabove = 1", "did you mean \"cpu.load1\""},
      {"[[threshold]]\nname = 'a'\nmetric = 'cpu.load1'\nabove = 'nan'", "f:4: above"},
      {"[[threshold]]\nname = 'anomaly'\nmetric = 'cpu.used'\nabove = 0.5", "built-in"},
      {"[alerts]\ndisabled = ['anomally']", "f:2: alerts.disabled: there is no rule"},
      {"[alerts]\nanomaly_margin = nan", "from 0 to 10"},
      {"[alerts]\ntrap_sinks = ['/run/x']", "not HOST"},
      {"[alerts]\ntrap_auth_password = 'short'", "from 8 to 255 bytes"},
      {"[alerts]\ntrap_auth_password = 'long enough'",
       "f:2: alerts.trap_auth_password needs alerts.trap_user"},
      {"[alerts]\ntrap_user = 'u'\ntrap_privacy_password = 'long enough'",
       "f:3: alerts.trap_privacy_password needs"},
      {"[alerts]\ntrap_auth_protocol = 'SHA-3'", "one of MD5"},
      {"[alerts]\ntrap_engine_id = '0x8000'", "from 5 to 32 bytes"},
      {"[alerts]\nmail_to = ['ops']", "not an e-mail address"},
      {"[alerts]\nmail_to = ['ops@example.org']", "f:2: alerts.mail_to needs mail.server"},
      {"[alerts]\nwebhooks = ['file:///x']", "must start with http"}};
  for (const auto& [toml, cause] : cases) {
    const auto read = [&text = toml] { settings_of(text); };
    EXPECT_THAT(read, testing::ThrowsMessage<InputError>(HasSubstr(cause))) << toml;
  }
  EXPECT_THAT(settings_of("alerts.webhooks = ['http://a/?x=1', 'https://b']").webhooks,
              ElementsAre("http://a/?x=1", "https://b"));
}

/// A site whose one node has a /data of 200 GB, half of it free.
struct FileServer : Site {
  FileServer() { interval = 1min; }

  /// `next` gives the free bytes from those of the minute before.
  std::vector<std::string> write(Seconds span, const std::function<double(double)>& next) {
    return pass(span, [&] {
      left = std::max(next(left), 0.0);
      nodes[0].set_mount("/data", {{"available_bytes", left}, {"total_bytes", 200e9}, {"used", 0.5}});
    });
  }

  double left = 100e9;
};

double ten_gigabytes_an_hour(double left) {
  return left - 10e9 / 60;
}

TEST(Disk, OneThatFillsSteadilyIsReportedHoursAheadAndNotResolvedByARestart) {
  FileServer site;
  EXPECT_THAT(site.write(230min, ten_gigabytes_an_hour), IsEmpty());
  EXPECT_THAT(site.write(1h, ten_gigabytes_an_hour), ElementsAre(HasSubstr("n1: /data will be full in 5h")));
  site.restart();
  EXPECT_THAT(site.write(1h, ten_gigabytes_an_hour), IsEmpty());
  EXPECT_THAT(site.pass(1h), ElementsAre(HasSubstr("resolved")));
}

TEST(Disk, OneThatHasStoppedFillingBecauseItIsFullIsNotResolved) {
  FileServer site;
  EXPECT_THAT(site.write(14h, ten_gigabytes_an_hour), ElementsAre(HasSubstr("will be full")));
}

TEST(Disk, OneLargeFileOrARotatingLogIsNoTrend) {
  FileServer site;
  site.write(1h, std::identity{});
  EXPECT_THAT(site.write(2h, [](double) { return 10e9; }), IsEmpty());
  EXPECT_THAT(site.write(6h, [](double left) { return left < 9.5e9 ? 10e9 : left - 36e6; }), IsEmpty());
}

}  // namespace
}  // namespace blomers::alerts
