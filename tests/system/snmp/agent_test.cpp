// The real agent, behind a real snmpd and in front of one.
#include <gmock/gmock.h>

#include <csignal>

#include "core/text.hpp"
#include "tests/support/services/services.hpp"
#include "tests/system/snmp/snmpd.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string shell(const std::string& script, const std::string& input = "") {
  return std::string(trim(run({"bash", "-c", script}, {.input = input}).output));
}

class JoinedAgent {
 public:
  /// `wrapper` is a command that runs it.
  explicit JoinedAgent(const Snmpd& snmpd, const Words& options = {}, Words wrapper = {})
      : command_(std::move(wrapper)) {
    command_.insert(command_.end(), {program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--name", "n1",
                                     "--state-dir", state_.path(), "--agentx", snmpd.agentx()});
    command_.insert(command_.end(), options.begin(), options.end());
    start();
  }

  void start() {
    process.emplace(command_);
    process->await_log("listening on ");
  }

  /// What `filter` picks from its reply over the Unix socket.
  std::string call(const std::string& method, const std::string& filter) const {
    return shell("nc -NU " + state_ / "control.sock" + " | jq -r '.result" + filter + "'",
                 R"({"jsonrpc": "2.0", "id": 1, "method": ")" + method + "\"}\n");
  }

  std::string state_dir() const { return state_.path(); }

  std::optional<Process> process;

 private:
  ScratchFolder state_;
  Words command_;
};

bool serves(const Snmpd& snmpd, const std::string& instance, const std::string& value = "ok") {
  return eventually([&] { return snmpd.get(instance) == value; });
}

/// The instance of `column` in the row whose `names` column says `name`.
std::string cell_of(const Snmpd& snmpd, const std::string& column, const std::string& names,
                    const std::string& name) {
  const std::string walk = snmpd.ask("snmpwalk", {names}).output;
  for (const std::string_view line : split(walk, "\n")) {
    if (line.ends_with(" " + name)) return column + std::string(split(line)[0].substr(names.size()));
  }
  return "no row for " + name;
}

TEST(AgentBehindSnmpd, ShowsAllFiveResourcesAsTheMachineHasThem) {
  Snmpd snmpd;
  snmpd.start();
  const std::string received = "ip -j -s link show lo | jq .[0].stats64.rx.bytes";
  const auto received_before = std::stoull(shell(received));
  const JoinedAgent agent(snmpd, {"--interval", "1h"});
  for (const char* row : {"cpu", "memory", "network", "storage", "software"}) {
    ASSERT_TRUE(serves(snmpd, std::string("blomersSubagentStatus.") + row)) << row;
  }
  EXPECT_EQ(snmpd.get("blomersCpuCount.0"), shell("nproc"));
  const std::string limit = snmpd.get("blomersMemoryLimit.0");
  EXPECT_EQ(snmpd.get("blomersMemoryTotal.0"),
            limit.starts_with("No Such") ? shell("free -b | awk '/^Mem/ { print $2 }'") : limit);
  EXPECT_EQ(snmpd.get(cell_of(snmpd, "blomersFsTotal", "blomersFsName", "/")),
            shell("df -B1 --output=size / | tail -1"));
  EXPECT_THAT(std::stoull(snmpd.get(cell_of(snmpd, "blomersIfReceivedBytes", "blomersIfName", "lo"))),
              testing::AllOf(testing::Ge(received_before), testing::Le(std::stoull(shell(received)))));
  EXPECT_EQ(snmpd.get(cell_of(snmpd, "blomersPackageVersion", "blomersPackageName", "snmpd")),
            shell("dpkg-query -W -f '${Version}' snmpd"));

  const Outcome walk = snmpd.ask("snmpwalk", {"blomersMIB"});
  EXPECT_EQ(walk.errors, "");
  EXPECT_THAT(walk.output,
              testing::AllOf(HasSubstr("blomersSubagentThreshold.software"), Not(HasSubstr("Wrong Type"))));
  const std::string names = "cut -d ' ' -f 1";
  EXPECT_EQ(shell(names, snmpd.ask("snmpbulkwalk", {"blomersMIB"}).output), shell(names, walk.output));
}

TEST(AgentBehindSnmpd, ShowsAGpuInTheMibTheHistoryAndTheReports) {
  const ScratchFolder machine;
  const std::string gpus =
      machine.write("nvml", "gpu name=NVIDIA_A100 total=1024 use=40 celsius=55 milliwatts=250500");
  const std::string settings =
      machine.write("agent.toml", "[gpu]\ninterval = '0.1s'\n[reports]\nsamples = 2\n");
  Snmpd snmpd;
  snmpd.start();
  const JoinedAgent agent(snmpd, {"--root", machine.path(), "--config", settings, "--resources", "gpu"},
                          {"env", "LD_LIBRARY_PATH=" BLOMERS_FAKE_NVML, "FAKE_NVML=" + gpus});
  ASSERT_TRUE(serves(snmpd, "blomersSubagentStatus.gpu"));
  EXPECT_EQ(snmpd.get(cell_of(snmpd, "blomersGpuModel", "blomersGpuName", "nvidia0")), "NVIDIA A100");
  EXPECT_THAT(snmpd.get(cell_of(snmpd, "blomersGpuPower", "blomersGpuName", "nvidia0")), HasSubstr("250.50"));
  const std::string socket = agent.state_dir() + "/control.sock";
  EXPECT_THAT(shell("curl -s --unix-socket " + socket + " http://localhost/metrics"),
              HasSubstr(R"(blomers_gpu_device_temperature_celsius{node="n1",device="nvidia0"} 55)"));
  const auto report = [&](const std::string& options) {
    return shell(program_path("blomers") + " report --agent " + socket + " " + options);
  };
  EXPECT_THAT(report(""), HasSubstr("55 °C"));
  EXPECT_THAT(report("--history gpu.power_watts:nvidia0 --json"), HasSubstr("250.5"));
  EXPECT_TRUE(eventually([&] {
    return shell("cat $(find " + agent.state_dir() + " -name '*.xml')").find(R"(unit="celsius")") !=
           std::string::npos;
  }));
}

TEST(AgentBehindSnmpd, RefusesAnUntestedNetSnmpAndGoesOnMeasuring) {
  Snmpd snmpd;
  snmpd.start();
  const JoinedAgent agent(
      snmpd, {}, {"env", "LD_PRELOAD=" BLOMERS_UNTESTED_NETSNMP, "ASAN_OPTIONS=verify_asan_link_order=0"});
  const std::string reason = "Net-SNMP 5.90.1 is installed, but AgentX is tested only with 5.9.x";
  EXPECT_THAT(agent.process->errors(), HasSubstr(reason));
  EXPECT_EQ(agent.call("snapshot", ".agentx.error"), reason);
  EXPECT_TRUE(eventually([&] { return agent.call("snapshot", ".resources.memory.status") == "ok"; }));
  EXPECT_THAT(snmpd.get("blomersSubagentStatus.cpu"), HasSubstr("No Such"));
  EXPECT_EQ(shell("grep -c libnetsnmpagent /proc/" + std::to_string(agent.process->id()) + "/maps"), "0");

  const Outcome doctor = run({program_path("blomers"), "doctor", "agent", "--state-dir", agent.state_dir()});
  EXPECT_NE(doctor.status, 0);
  EXPECT_THAT(doctor.output, HasSubstr(reason));
}

TEST(AgentBehindSnmpd, JoinsALateSnmpdAndOutlivesARestartedOrStuckOne) {
  Snmpd snmpd;
  JoinedAgent agent(snmpd, {"--resources", "memory", "--interval", "0.1s"});
  agent.process->await_log("cannot join snmpd");
  for (int life = 0; life < 2; ++life) {
    snmpd.stop();
    snmpd.start();
    ASSERT_TRUE(serves(snmpd, "blomersSubagentStatus.memory"));
  }
  snmpd.process().signal(SIGSTOP);
  for (int sample = 0; sample < 3; ++sample) {
    const std::string before = agent.call("snapshot", ".resources.memory.time");
    EXPECT_TRUE(eventually([&] { return agent.call("snapshot", ".resources.memory.time") != before; }));
  }
  EXPECT_EQ(agent.process->stop(), 0);

  agent.start();
  EXPECT_TRUE(eventually([&] { return agent.call("snapshot", ".resources.memory.status") == "ok"; }));
  snmpd.process().signal(SIGCONT);
  EXPECT_TRUE(serves(snmpd, "blomersSubagentStatus.memory"));
}

TEST(AgentBehindSnmpd, SharesTheMibWithOtherProcessesAndReportsADuplicate) {
  Snmpd snmpd;
  snmpd.start();
  JoinedAgent first(snmpd, {"--resources", "cpu"});
  ASSERT_TRUE(serves(snmpd, "blomersSubagentStatus.cpu"));
  JoinedAgent second(snmpd, {"--resources", "cpu,memory"});
  EXPECT_THAT(second.process->await_log("refuses our cpu subtree"), HasSubstr("duplicate registration"));
  ASSERT_TRUE(serves(snmpd, "blomersSubagentStatus.memory"));
  EXPECT_EQ(snmpd.ask("snmpwalk", {"blomersSubagentEnabled"}).output,
            "blomersSubagentEnabled.cpu true\nblomersSubagentEnabled.memory true\n");

  first.process->stop();
  second.process->await_log("serving cpu");
  EXPECT_TRUE(serves(snmpd, "blomersCpuCount.0", shell("nproc")));
}

TEST(AgentBehindSnmpd, TakesASetWholeOrNotAtAllAndKeepsIt) {
  Snmpd snmpd;
  snmpd.start();
  JoinedAgent agent(snmpd, {"--resources", "cpu,memory"});
  ASSERT_TRUE(serves(snmpd, "blomersSubagentStatus.memory"));
  const Words period{"blomersSubagentFixedInterval.cpu", "u", "700"};
  const auto set_with_period = [&](Words more) {
    more.insert(more.begin(), period.begin(), period.end());
    return snmpd.ask("snmpset", more).errors;
  };
  EXPECT_THAT(set_with_period({"blomersSubagentSteps.memory", "s", "9s 3s"}),
              testing::AllOf(HasSubstr("wrongValue"), HasSubstr("blomersSubagentSteps.memory")));
  EXPECT_EQ(snmpd.get(period[0]), "0");

  EXPECT_EQ(set_with_period({"blomersSubagentEnabled.memory", "i", "2"}), "");
  EXPECT_TRUE(serves(snmpd, "blomersSubagentInterval.cpu", "700"));
  EXPECT_TRUE(serves(snmpd, "blomersSubagentStatus.memory", "absent"));

  agent.process->stop();
  agent.start();
  EXPECT_TRUE(serves(snmpd, period[0], "700"));
  EXPECT_TRUE(serves(snmpd, "blomersSubagentEnabled.memory", "false"));
  EXPECT_EQ(snmpd.ask("snmpset", {"blomersSubagentEnabled.memory", "i", "1"}).errors, "");
  EXPECT_TRUE(serves(snmpd, "blomersSubagentStatus.memory"));
}

TEST(AgentBehindSnmpd, ServesADeviceAndAnswersTheSetThatRestartsItsPolling) {
  Snmpd snmpd;
  snmpd.start();
  const JoinedAgent agent(snmpd,
                          {"--resources", "memory,network", "--snmp", snmpd.address(), "--community", "all"});
  ASSERT_TRUE(serves(snmpd, "blomersSubagentStatus.network"));
  EXPECT_EQ(snmpd
                .ask("snmpset", {"blomersSubagentEnabled.network", "i", "2",
                                 "blomersSubagentThreshold.memory", "u", "9900"})
                .errors,
            "");
  EXPECT_TRUE(serves(snmpd, "blomersSubagentStatus.network", "absent"));
  EXPECT_TRUE(serves(snmpd, "blomersSubagentThreshold.memory", "99.00"));
}

TEST(AgentBehindSnmpd, NotifiesARealSnmptrapd) {
  const std::string sink = "127.0.0.1:" + std::to_string(free_port(Transport::udp));
  Snmpd snmpd("trap2sink " + sink + " traps\n");
  const ScratchFolder folder;
  Words command = Snmpd::mib_options();
  command.insert(command.begin(), {"/usr/sbin/snmptrapd", "-f", "-Le", "-X", "-n", "-OqsU", "-C", "-c",
                                   folder.write("snmptrapd.conf", "authCommunity log traps\n")});
  command.push_back("udp:" + sink);
  Process receiver(command, snmpd.surroundings());
  receiver.await_log("NET-SNMP version");
  snmpd.start();
  JoinedAgent agent(snmpd, {"--resources", "memory,storage", "--interval", "0.2s"}, {"unshare", "-rm"});
  ASSERT_TRUE(serves(snmpd, "blomersSubagentStatus.storage"));

  snmpd.ask("snmpset", {"blomersSubagentThreshold.memory", "u", "1"});
  EXPECT_THAT(
      receiver.await_log("blomersThresholdExceeded"),
      testing::AllOf(HasSubstr("Node.0 n1"), HasSubstr("Resource.0 memory"), HasSubstr("Threshold.0 .01")));
  snmpd.ask("snmpset", {"blomersSubagentThreshold.memory", "u", "10000"});
  receiver.await_log("blomersThresholdRecovered");

  const std::string root = cell_of(snmpd, "blomersFsName", "blomersFsName", "/");
  const std::string place = folder / "plugged";
  std::filesystem::create_directory(place);
  const std::string inside = "nsenter -U -m --preserve-credentials -t " + std::to_string(agent.process->id());
  shell(inside + " mount -t tmpfs -o size=8m tmpfs " + place);
  EXPECT_THAT(receiver.await_log("Item.0 " + place), HasSubstr("blomersEventTime"));
  EXPECT_THAT(receiver.errors(), HasSubstr("blomersItemAppeared"));
  EXPECT_EQ(snmpd.get(cell_of(snmpd, "blomersFsTotal", "blomersFsName", place)), "8388608");
  EXPECT_EQ(snmpd.get(root), "/");
  shell(inside + " umount " + place);
  EXPECT_THAT(receiver.await_log("blomersItemGone"), HasSubstr(place));
}

TEST(AgentPollingSnmpd, PrintsOneSnapshotOrSaysWhyNotWithoutTheSecret) {
  Snmpd snmpd;
  snmpd.start();
  const Outcome good = run({program_path("blomers-agent"), "--once", "--json", "--resources",
                            "memory,network", "--snmp", snmpd.address(), "--community", "all"});
  EXPECT_EQ(shell("jq -r '.resources.memory.total_bytes'", good.output),
            shell("free -b | awk '/^Mem/ { print $2 }'"));

  const ScratchFolder folder;
  const Outcome bad = run({program_path("blomers-agent"), "--once", "--json", "--snmp", snmpd.address(),
                           "--community-file", folder.write("secret", "hush-wrong\n")});
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.output + bad.errors, testing::AllOf(HasSubstr("no answer"), Not(HasSubstr("hush"))));
}

}  // namespace
}  // namespace blomers::test
