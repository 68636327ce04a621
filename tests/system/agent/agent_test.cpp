#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "core/text.hpp"
#include "tests/system/agent/running_agent.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

std::string shell(const std::string& command) {
  return std::string(trim(run({"sh", "-c", command}).output));
}

Json named(const Json& items, const std::string& name) {
  const auto found = std::ranges::find_if(items, [&](const Json& item) { return item["name"] == name; });
  return found == items.end() ? Json() : *found;
}

int samples_in(const Json& history) {
  int count = 0;
  for (const Json& point : history["series"][0]["points"]) count += point["count"].get<int>();
  return count;
}

class AgentTest : public testing::Test {
 protected:
  ScratchFolder folder;
  std::string state = folder / "state";
};

TEST_F(AgentTest, AgreesWithTheSystemsOwnTools) {
  const std::string received = "ip -s link show lo | awk '/RX:/ {getline; print $1}'";
  const auto received_before = std::stoull(shell(received));
  const Outcome once = run({program_path("blomers-agent"), "--once", "--json", "--state-dir", state});
  ASSERT_EQ(once.status, 0) << once.errors;
  EXPECT_FALSE(std::filesystem::exists(state));
  Json found = parse_json(once.output)["resources"];

  EXPECT_EQ(found["cpu"]["count"].dump(), shell("env -u OMP_NUM_THREADS nproc"));
  EXPECT_THAT(found["cpu"]["used"].get<double>(), testing::AllOf(testing::Ge(0), testing::Le(1)));
  const auto machine_memory = std::stoll(shell("free -b | awk '/Mem:/ {print $2}'"));
  EXPECT_EQ(found["memory"]["total_bytes"], found["memory"].value("limit_bytes", machine_memory));
  EXPECT_EQ(named(found["storage"]["items"], "/")["total_bytes"].dump(),
            shell("df -B1 --output=size / | tail -1"));
  const Json loopback = named(found["network"]["items"], "lo");
  EXPECT_GE(loopback["received_bytes"], received_before);
  EXPECT_LE(loopback["received_bytes"], std::stoull(shell(received)));
  EXPECT_EQ(named(found["software"]["items"], "bash")["version"],
            shell("dpkg-query -W -f '${Version}' bash"));
}

TEST_F(AgentTest, KeepsItsIdHistoryAndChangesThroughARestart) {
  const Json query{{"series", {"memory.available_bytes"}}};
  std::optional<RunningAgent> agent(std::in_place, state, std::vector<std::string>{"--interval", "0.1s"});
  const Json id = agent->call("snapshot")["id"];
  ASSERT_TRUE(eventually([&] { return samples_in(agent->call("history", query)) >= 5; }));
  agent->set({{"polling.interval", "1h"}, {"CPU.interval", "2h"}, {"software.enabled", false}});
  const int recorded = samples_in(agent->call("history", query));
  EXPECT_TRUE(eventually([&] { return agent->report("cpu")["interval"] == 7200; }));
  EXPECT_EQ(agent->process.stop(), 0);
  EXPECT_FALSE(std::filesystem::exists(agent->socket));

  agent.emplace(state, std::vector<std::string>{"--interval", "0.1s", "--name", "renamed"});
  EXPECT_EQ(agent->call("snapshot")["id"], id);
  EXPECT_GE(samples_in(agent->call("history", query)), recorded);
  EXPECT_TRUE(eventually([&] { return agent->report("memory")["interval"] == 3600; }));
  EXPECT_TRUE(agent->report("software").is_null());
  agent->set({{"memory.interval", nullptr}});
  EXPECT_TRUE(eventually([&] { return agent->report("memory")["interval"] == 0.1; }));
}

TEST_F(AgentTest, RefusesABadChangeWholeAndAnyChangeOverTcp) {
  const RunningAgent agent(state, {"--resources", "memory"});
  const auto refused = [&](const char* key, const Json& value, const char* why) {
    EXPECT_THAT(
        [&] {
          agent.set({{"cpu.enabled", false}, {key, value}});
        },
        ThrowsMessage<InputError>(HasSubstr(why)));
  };
  refused("memory.intervall", "1s", "did you mean");
  refused("memory.interval", "1ms", "from 0.1s");
  refused("memory.steps", {"10s", "5s"}, "must rise");
  refused("memory.threshold", 90, "90%");
  refused("listen", "127.0.0.1:1", "restart");
  refused("agentx", "tcp:127.0.0.1:99999", "agentx");
  EXPECT_THROW(agent.call("settings.set", {{"settings", {{"site", "x"}}}}), wire::RpcError);
  EXPECT_TRUE(agent.call("settings.get")["changed"].empty());
}

TEST_F(AgentTest, ProcessesThatShareAStateFolderAreOneNode) {
  const RunningAgent cpu(state, {"--resources", "cpu"});
  const RunningAgent memory(state, {"--resources", "memory"});
  const RunningAgent other(folder / "other", {"--resources", "cpu", "--name", "other"});
  EXPECT_EQ(cpu.call("snapshot")["id"], memory.call("snapshot")["id"]);
  EXPECT_NE(cpu.call("snapshot")["id"], other.call("snapshot")["id"]);
  EXPECT_EQ(wire::Client(state + "/memory.sock").call("nodes.list")["nodes"][0]["resources"],
            Json::array({"memory"}));
  EXPECT_THAT(run({program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--state-dir", state}).errors,
              HasSubstr("another agent serves cpu"));
}

TEST_F(AgentTest, ASubscriberGetsReportsHeartbeatsAndEvents) {
  const RunningAgent agent(state, {"--interval", "0.1s", "--set", "software.interval=0.1s"});
  std::multiset<std::string> heard;
  wire::Methods notifications;
  for (const char* method : {"report", "heartbeat", "event"}) {
    notifications.add(method, wire::Role::reader, "*", [&heard, method](const wire::Call& call) {
      heard.insert(method + call.params().value("resource", ""));
    });
  }
  wire::Client client(agent.address, &notifications);
  client.call("subscribe", {{"heartbeat", 0.1}});
  agent.set({{"memory.threshold", 1e-6}});
  EXPECT_TRUE(client.wait_until(
      [&] {
        return heard.count("reportcpu") > 8 && heard.contains("heartbeat") && heard.contains("eventmemory") &&
               heard.contains("reportsoftware");
      },
      patience));
  EXPECT_LE(heard.count("reportsoftware"), 2U);
  EXPECT_EQ(agent.call("events")["events"][0]["kind"], "exceeded");
  EXPECT_TRUE(agent.report("cpu")["recent"].contains("p95"));
}

TEST_F(AgentTest, WritesValidReportsAndRotatesThem) {
  RunningAgent agent(state, {"--resources", "memory", "--name", "../n", "--interval", "0.1s", "--set",
                             "reports.samples=2", "--set", "reports.keep=2"});
  const std::string reports = state + "/reports/%2E.%2Fn";
  ASSERT_TRUE(eventually([&] {
    return std::filesystem::exists(reports) &&
           shell("ls " + reports + " | grep xml | tail -1") >= "memory-000004";
  }));
  agent.process.stop();
  EXPECT_EQ(shell("ls " + reports + " | wc -l"), "2");
  EXPECT_EQ(run({"sh", "-c",
                 "xmllint --noout --schema " + source_path("reports/statistics.xsd") + ' ' + reports + "/*"})
                .status,
            0);
}

TEST_F(AgentTest, ReloadsItsFileUnlessItIsBad) {
  const std::string file = folder.write("agent.toml", "resources = [\"memory\"]\nsite = \"lyon\"\n");
  RunningAgent agent(state, {"--config", file});
  folder.write("agent.toml", "site = \"nice\"\n[memory]\ninterval = 5\n");
  agent.process.signal(SIGHUP);
  EXPECT_THAT(agent.process.await_log("stay as they were: "), HasSubstr("agent.toml:3: memory.interval"));
  EXPECT_EQ(agent.call("snapshot")["site"], "lyon");

  folder.write("agent.toml",
               "\xef\xbb\xbfresources = \"memory\"\r\nSite = \"nice\"\r\n[memory]\r\ninterval = \"7 s\"\r\n");
  agent.process.signal(SIGHUP);
  EXPECT_TRUE(eventually([&] { return agent.report("memory")["interval"] == 7; }));
  EXPECT_EQ(agent.call("snapshot")["site"], "nice");
}

TEST_F(AgentTest, CheckConfigNamesTheLineAndCauseButNoSecret) {
  const std::string device = "[[device]]\naddress = \"127.0.0.1:1\"\ncommunity = \"hunter2\"\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n[history]\nsize = \"10\"", ":3: history.size"},
      {"[cpu]\ntreshold = 0.9", ":2: there is no setting \"cpu.treshold\"; did you mean"},
      {"site = \"a\"\nSITE = \"b\"", ":2: \"site\" is set twice"},
      {"[[device]]\ncommunity = hunter2", ":2: not TOML"},
      {"[[devices]]\nname = \"a\"", ":1: \"devices\""},
      {device + device, ":4: there is already a node"}};
  for (const auto& [toml, cause] : cases) {
    const Outcome outcome = run({program_path("blomers-agent"), "--state-dir", state, "--check-config",
                                 "--config", folder.write("a.toml", toml)});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr("a.toml" + cause));
    EXPECT_THAT(outcome.errors, Not(HasSubstr("hunter2")));
  }
}

TEST_F(AgentTest, OnAFullDiskItServesFromMemoryAndSaysSo) {
  std::filesystem::create_directory(state);
  const RunningAgent agent(
      state, {"--resources", "memory", "--interval", "0.1s", "--set", "history.flush=0.2s"},
      {"unshare", "-rm", "sh", "-c", R"(mount -t tmpfs -o size=1m small "$0" && exec "$@")", state});
  const std::string filler = "/proc/" + std::to_string(agent.process.id()) + "/root" + state + "/filler";
  const auto history = [&] { return agent.call("snapshot")["history"]; };
  ASSERT_TRUE(eventually([&] {
    shell("cat /dev/zero >> " + filler);
    return history()["status"] == "failed";
  }));
  const Json query{{"series", {"memory.used"}}};
  const int before = samples_in(agent.call("history", query));
  EXPECT_TRUE(eventually([&] { return samples_in(agent.call("history", query)) > before + 3; }));
  std::filesystem::remove(filler);
  EXPECT_TRUE(eventually([&] { return history()["status"] == "ok"; }));
}

TEST_F(AgentTest, ServesPrometheusAndTheCommandLine) {
  const RunningAgent agent(state, {"--name", "n1", "--interval", "0.2s"});
  ASSERT_TRUE(eventually([&] { return agent.report("cpu").contains("used"); }));
  const std::string metrics = shell("curl -s --noproxy '*' http://" + agent.address + "/metrics") + '\n';
  EXPECT_THAT(metrics, HasSubstr("blomers_memory_available_bytes{node=\"n1\"}"));
  EXPECT_EQ(run({"promtool", "check", "metrics"}, {.input = metrics}).status, 0);

  const auto blomers = [&](const char* command, const std::vector<std::string>& options) {
    return run(joined({program_path("blomers"), command, "--agent", agent.socket}, options));
  };
  EXPECT_THAT(blomers("report", {}).output, HasSubstr("memory: ok"));
  EXPECT_EQ(parse_json(blomers("report", {"--json", "--resources", "cpu"}).output)["resources"].size(), 1U);
  EXPECT_THAT(blomers("report", {"--history", "cpu.used", "--from", "10m"}).output, HasSubstr("MAXIMUM"));
  EXPECT_THAT(blomers("report", {"--history", "cpu.used", "--xml"}).output, HasSubstr("<point count="));
  EXPECT_THAT(blomers("report", {"--statistics", "--xml"}).output, HasSubstr("<reports>\n  <statistics"));
  EXPECT_THAT(blomers("report", {"--history", "cpu.usd"}).errors, HasSubstr("did you mean"));
  EXPECT_EQ(blomers("configure", {"cpu.interval=soon"}).status, 2);
  EXPECT_EQ(blomers("configure", {"--agent", folder / "none.sock", "cpu.interval=3s"}).status, 1);
  EXPECT_EQ(agent.call("settings.get")["settings"]["cpu.interval"], "3s");
}

}  // namespace
}  // namespace blomers::test
