// The shipped dashboard and rules, on a real Prometheus whose one target is the scheduler.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "core/json.hpp"
#include "core/text.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string page_at(const std::string& url, const Words& options = {}) {
  Words words{"curl", "-s", "--noproxy", "*", url};
  words.insert(words.end(), options.begin(), options.end());
  return run(words).output;
}

/// A machine with one of everything that the dashboard shows.
class EquippedMachine : public FakeMachine {
 public:
  EquippedMachine() : FakeMachine(4, gibibytes(16), 0.5) {
    const std::map<std::string, std::string> files{
        {"proc/loadavg", "2.00 1.00 0.50 1/90 77"},
        {"proc/uptime", "5000.00 100.00"},
        {"proc/vmstat", "oom_kill 0"},
        {"proc/net/dev", "Inter-|\n face |\n eth0: 1 1 0 0 0 0 0 0 1 1 0 0 0 0 0 0"},
        {"proc/diskstats", "8 0 sda 1 0 8 1 1 0 8 1 0 1 2"},
        {"sys/block/sda/device/model", "disk"},
        {"proc/self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/sda1 rw"},
        {"proc/77/stat", "77 (sim) R 1 77 77 0 -1 0 0 0 0 0 9000 100 0 0 20 0 1 0 100 900000000 200000 0"},
        {"proc/77/status", "Name:\tsim\nUid:\t0\t0\t0\t0"},
        {"sys/class/hwmon/hwmon0/name", "coretemp"},
        {"sys/class/hwmon/hwmon0/temp1_input", "60000"},
        {"sys/class/hwmon/hwmon0/temp1_crit", "100000"},
        {"sys/class/drm/card0/device/vendor", "0x1002"},
        {"sys/class/drm/card0/device/uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:03:00.0"},
        {"sys/class/drm/card0/device/gpu_busy_percent", "40"}};
    for (const auto& [path, text] : files) machine().write(path, text + '\n');
  }
};

class RealPrometheus : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
    ASSERT_TRUE(scheduler.node_becomes("n\"2", "ok"));
    doomed.kill();
    const std::string config = fmt::format(
        "global: {{scrape_interval: 1s, evaluation_interval: 1s}}\nrule_files: ['{}']\n"
        "scrape_configs: [{{job_name: blomers, static_configs: [{{targets: ['{}']}}]}}]\n",
        source_path("packaging/monitoring/prometheus-rules.yml"), scheduler.address());
    prometheus.emplace(Words{"prometheus", "--config.file", folder.write("prometheus.yml", config),
                             "--storage.tsdb.path", folder / "data", "--web.listen-address", address});
    ASSERT_TRUE(eventually([&] {
      return page_at("http://" + address + "/-/ready").find("is Ready") != std::string::npos;
    })) << prometheus->errors();
  }

  Json api(const std::string& path, const Words& options = {}) const {
    return parse_json(page_at("http://" + address + "/api/v1/" + path, options));
  }

  Json query(const std::string& expression) const {
    return api("query", {"--data-urlencode", "query=" + expression});
  }

  bool has_result(const std::string& expression) const {
    return eventually([&] { return !query(expression)["data"]["result"].empty(); }, Seconds{30});
  }

  ScratchFolder folder;
  EquippedMachine machine;
  RunningService agent{"blomers-agent",
                       {"--name", "n1", "--root", machine.root(), "--interval", "0.5s", "--dedicated",
                        "--set", "processes.interval=0.5s", "--set", "system.interval=0.5s"}};
  RunningAgent doomed{"n\"2"};
  RunningScheduler scheduler{
      {"--agent", agent.address(), "--agent", doomed.address(), "--config",
       folder.write("scheduler.toml", "[alerts]\nsilent_for = '1s'\ninterval = '1s'\ngroup_wait = '0s'\n")}};
  std::string address = "127.0.0.1:" + std::to_string(free_port());
  std::optional<Process> prometheus;
};

TEST_F(RealPrometheus, AnswersEachQueryOfTheDashboardAndHasEachMetricOfTheRules) {
  ASSERT_TRUE(has_result(R"(blomers_alert_firing{node="n\"2", rule="node-silent", severity="critical"})"));
  const Json dashboard =
      parse_json(read_file(source_path("packaging/monitoring/grafana-dashboard.json"), mebibytes(1)));
  int queries = 0;
  for (const Json& panel : dashboard.at("panels")) {
    for (const Json& target : member(panel, "targets")) {
      const std::string expression =
          std::regex_replace(target.value("expr", ""), std::regex(R"(\$node)"), ".*");
      ASSERT_TRUE(has_result(expression)) << expression << ": " << query(expression);
      ++queries;
    }
  }
  EXPECT_GT(queries, 20);
  EXPECT_EQ(query("count(blomers_node_up == 0)")["data"]["result"][0]["value"][1], "1");
  EXPECT_EQ(query("blomers_cpu_used_ratio")["data"]["result"].size(), 1U);

  ASSERT_TRUE(has_result(R"(ALERTS{alertname="BlomersNodeDown", node="n\"2"})"));
  ASSERT_TRUE(
      eventually([&] { return api("rules").dump().find(R"("health":"unknown")") == std::string::npos; }));
  const std::regex metric("blomers_[a-z0-9_]+");
  const Json groups = api("rules")["data"]["groups"];
  for (const Json& group : groups) {
    for (const Json& rule : group.at("rules")) {
      const std::string expression = rule.at("query");
      EXPECT_EQ(rule.at("health"), "ok") << rule;
      for (std::sregex_iterator name(expression.begin(), expression.end(), metric), end; name != end; ++name)
        ASSERT_TRUE(has_result(name->str())) << name->str();
    }
  }
  const Outcome checked =
      run({"promtool", "check", "metrics"}, {.input = page_at("http://" + scheduler.address() + "/metrics")});
  EXPECT_EQ(checked.status, 0) << checked.errors;
}

TEST(PrometheusRules, EachFiresForItsFaultAlone) {
  const Outcome outcome =
      run({"promtool", "test", "rules", source_path("tests/system/history/rules_test.yml")});
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
}

TEST(SchedulerMetrics, LeaveOutTheNodesIfAsked) {
  const RunningAgent agent("n1");
  const ScratchFolder folder;
  const RunningScheduler scheduler(
      {"--agent", agent.address(), "--config", folder.write("scheduler.toml", "metrics.nodes = false\n")});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_THAT(
      page_at("http://" + scheduler.address() + "/metrics"),
      testing::AllOf(HasSubstr(R"(blomers_pool_cores{use="free"} 4)"), Not(HasSubstr("node=\"n1\""))));
}

}  // namespace
}  // namespace blomers::test
