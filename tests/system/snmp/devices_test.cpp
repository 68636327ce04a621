// "blomers devices" with a real scheduler, agent and snmpd.
#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "tests/support/services/services.hpp"
#include "tests/system/snmp/snmpd.hpp"

namespace blomers::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// It shows only its system group and one object of Cisco's. Every secret starts with "hush".
constexpr const char* switch_settings =
    "sysName core-1\nsysLocation Hall B\nsysObjectID .1.3.6.1.4.1.9.1.516\n"
    "override .1.3.6.1.4.1.9.2.1.58.0 integer 42\noverride .1.3.6.1.4.1.9.77.0 integer 250\n"
    "view narrow included .1.3.6.1.2.1.1\nview narrow included .1.3.6.1.4.1.9\n"
    "rocommunity hush-hush default -V narrow\n"
    "createUser mon SHA hush-auth AES hush-privacy\nrouser mon priv -V narrow\n";

class Devices : public testing::Test {
 protected:
  Devices() {
    snmpd.start();
    EXPECT_TRUE(scheduler.node_becomes("n1", "ok"));
  }

  Outcome devices(Words words) const {
    words.insert(words.begin(), "devices");
    return scheduler.blomers(words);
  }

  Outcome add(const Words& more = {}) const {
    Words words{"add", snmpd.address(), "--community-file", community};
    words.insert(words.end(), more.begin(), more.end());
    return devices(words);
  }

  bool is_measured(const std::string& name) const {
    return eventually([&] { return member(member(scheduler.node(name), "cpu"), "used") == 0.42; });
  }

  ScratchFolder folder;
  std::string community = folder.write("community", "hush-hush\r\n");
  Snmpd snmpd{switch_settings};
  RunningAgent agent{"n1"};
  RunningScheduler scheduler{{"--agent", agent.address(), "--threads", "1"}};
};

TEST_F(Devices, AreAddedUnderTheirSysNameAndOutliveTheirAgentsRestart) {
  const auto samples = [&] {
    return agent.call("snapshot")["resources"]["cpu"]["health"]["samples"].get<int>();
  };
  ASSERT_TRUE(eventually([&] { return samples() > 5; }));
  const Outcome added = add({"--location", "hall", "--interval", "2s"});
  ASSERT_EQ(added.status, 0) << added.errors;
  EXPECT_THAT(added.output, HasSubstr("added core-1"));
  EXPECT_GT(samples(), 5) << "the machine's own subagents go on";
  ASSERT_TRUE(is_measured("core-1"));
  EXPECT_EQ(scheduler.node("core-1")["role"], "monitor");
  EXPECT_EQ(scheduler.node("core-1")["site"], "hall");
  EXPECT_EQ(agent.call("snapshot", {{"node", "core-1"}})["resources"]["cpu"]["interval"], 2);
  EXPECT_TRUE(eventually(
      [&] { return member(scheduler.call("devices.list")["devices"][0], "location") == "Hall B"; }));
  EXPECT_THAT(devices({"list"}).output, ContainsRegex("core-1 .* n1 +hall +monitor +ok"));
  EXPECT_THAT(devices({"test", "core-1"}).output,
              AllOf(ContainsRegex("profile +cisco"), HasSubstr("42% used")));

  EXPECT_THAT(add().errors, HasSubstr("polled already"));
  EXPECT_THAT(add({"--name", "n1"}).errors, HasSubstr("already a node named"));

  ASSERT_EQ(add({"--name", "twin"}).status, 0);
  ASSERT_EQ(scheduler.blomers({"nodes", "remove", "twin"}).status, 0);
  EXPECT_THAT(devices({"list"}).output, ContainsRegex("twin .* removed "));
  ASSERT_EQ(devices({"remove", "twin"}).status, 0);

  agent.kill();
  EXPECT_TRUE(eventually([&] { return devices({}).output.find("its agent is down") != std::string::npos; }));
  agent.start();
  EXPECT_TRUE(eventually([&] { return scheduler.node("core-1")["status"] == "ok"; }));
  ASSERT_EQ(devices({"remove", "core-1"}).status, 0);
  EXPECT_TRUE(eventually([&] { return scheduler.node("core-1").is_null(); }));
  EXPECT_THAT(agent.folder().read("state/devices.toml"), Not(HasSubstr("hush")));
  EXPECT_THAT(scheduler.blomers({"audit"}).output,
              AllOf(ContainsRegex("devices.add +" + snmpd.address() + " via n1 as twin"),
                    ContainsRegex("devices.remove +core-1")));
}

TEST_F(Devices, KeepTheirSecretsInOnePrivateFileOfTheAgent) {
  const Outcome added = devices({"add", snmpd.address(), "--user", "mon", "--auth-password", "hush-auth",
                                 "--privacy-password", "hush-privacy", "--json"});
  ASSERT_EQ(added.status, 0) << added.errors;
  ASSERT_TRUE(is_measured("core-1"));
  const std::string shown = added.output + devices({"list", "--json"}).output +
                            devices({"test", "core-1", "--json"}).output + scheduler.process().errors() +
                            agent.process().errors();
  EXPECT_THAT(shown, Not(HasSubstr("hush")));
  const std::string file = agent.state_dir() + "/devices.toml";
  EXPECT_EQ(run({"grep", "-rl", "hush", scheduler.state_dir(), agent.state_dir()}).output, file + '\n');
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0600});
  EXPECT_THROW(agent.call("devices.test", {{"address", snmpd.address()}, {"community_file", community}}),
               InputError);
}

TEST_F(Devices, AreChangedOnlyByAdministrators) {
  ASSERT_EQ(add().status, 0);
  const std::string token = folder.write(
      "token", scheduler.call("tokens.create", {{"user", "ada"}, {"role", "submitter"}}).value("token", ""));
  const auto as_ada = [&](const Words& words) {
    Words command{program_path("blomers"), "--server", scheduler.address(), "--token-file", token, "devices"};
    command.insert(command.end(), words.begin(), words.end());
    return run(command);
  };
  EXPECT_THAT(as_ada({"list"}).output, HasSubstr("core-1"));
  for (const Words& words :
       {Words{"remove", "core-1"}, Words{"test", "core-1"}, Words{"add", snmpd.address(), "--community", "c"},
        Words{"discover", "127.0.0.1", "--port", std::to_string(snmpd.port()), "--community", "c"}}) {
    EXPECT_THAT(as_ada(words).errors, HasSubstr("admin")) << words.front();
  }
}

TEST_F(Devices, WithAWrongPasswordSaySoEverywhere) {
  Words words{"add",        snmpd.address(),      "--user",      "mon", "--auth-password",
              "hush-wrong", "--privacy-password", "hush-privacy"};
  const auto says_so = HasSubstr("the authentication password or protocol is wrong");
  const Outcome refused = devices(words);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, says_so);
  EXPECT_THAT(scheduler.blomers({"audit"}).output, HasSubstr("devices.add.refused"));

  words.insert(words.end(), {"--force", "--name", "locked"});
  ASSERT_EQ(devices(words).status, 0);
  ASSERT_TRUE(eventually(
      [&] { return dump_json(scheduler.node("locked")).find("wrong credentials") != std::string::npos; }));
  EXPECT_THAT(scheduler.blomers({"nodes"}).output, says_so);
  EXPECT_THAT(devices({"list"}).output, says_so);
  EXPECT_THAT(devices({"test", "locked"}).output, says_so);
  EXPECT_THAT(scheduler.blomers({"doctor", "scheduler"}).output,
              AllOf(says_so, HasSubstr("blomers devices test")));
  EXPECT_THAT(scheduler.blomers({"doctor", "agent", "--state-dir", agent.state_dir()}).output, says_so);
}

TEST_F(Devices, AreNotAddedAsAgents) {
  const Outcome by_port = scheduler.blomers({"nodes", "add", "127.0.0.1:161"});
  EXPECT_EQ(by_port.status, 2);
  EXPECT_THAT(by_port.errors, HasSubstr("blomers devices add"));
  EXPECT_THAT(scheduler.blomers({"nodes", "add", "127.0.0.1:" + std::to_string(free_port())}).errors,
              HasSubstr("blomers devices add"));
}

TEST(DevicesOfTheSettings, KeepTheirAddressAsTheirNameAndFollowTheUsersProfiles) {
  Snmpd snmpd(switch_settings);
  snmpd.start();
  const ScratchFolder folder;
  folder.write("profiles/README", "");
  RunningAgent agent(
      "n1", 1, 0,
      {"--profiles", folder / "profiles", "--config",
       folder.write("agent.toml",
                    fmt::format("[[device]]\naddress = '{}'\ncommunity = 'hush-hush'\n", snmpd.address()))});
  const auto is_used = [&](double share) {
    return eventually([&] {
      return member(agent.call("snapshot", {{"node", snmpd.address()}})["resources"]["cpu"], "used") == share;
    });
  };
  EXPECT_TRUE(is_used(0.42));
  EXPECT_THAT(
      [&] {
        agent.call("devices.remove", {{"name", snmpd.address()}});
      },
      testing::ThrowsMessage<InputError>(HasSubstr("[[device]]")));

  const std::string profile = "object_ids = ['enterprises.9']\n[[cpu]]\nscale = 0.1\nused_percent = ";
  folder.write("profiles/lab.toml", profile + "'cpu'\n");
  agent.process().signal(SIGHUP);
  EXPECT_THAT(agent.process().await_log("the settings stay as they were"),
              HasSubstr("lab.toml:4: used_percent"));
  folder.write("profiles/lab.toml", profile + "'enterprises.9.77.0'\n");
  agent.process().signal(SIGHUP);
  EXPECT_TRUE(is_used(0.25));
}

/// Puts this thread, and what it starts, in a network of its own in which all of 192.0.2.0/24 is local.
class OwnNetwork {
 public:
  OwnNetwork() {
    if (::unshare(CLONE_NEWNET) != 0) throw_errno("cannot make a network namespace");
    const Outcome set =
        run({"ip", "-batch", "-"}, {.input = "link set lo up\naddress add 192.0.2.1/24 dev lo\n"});
    if (set.status != 0) throw Error(set.errors);
  }
  OwnNetwork(const OwnNetwork&) = delete;
  OwnNetwork& operator=(const OwnNetwork&) = delete;
  ~OwnNetwork() { ::setns(before_.get(), CLONE_NEWNET); }

 private:
  FileDescriptor before_{::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
};

/// A host that never answers on SNMP's port.
class MuteHost {
 public:
  explicit MuteHost(const char* address) {
    const sockaddr_in place{AF_INET, htons(161), {inet_addr(address)}};
    if (::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0)
      throw_errno("cannot bind");
  }

  std::vector<std::string> packets() const {
    std::vector<std::string> received;
    std::array<char, 2048> bytes{};
    for (ssize_t size = 0; (size = ::recv(socket_.get(), bytes.data(), bytes.size(), 0)) > 0;)
      received.emplace_back(bytes.data(), size);
    return received;
  }

 private:
  FileDescriptor socket_{::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
};

TEST(DeviceDiscovery, ProbesOnlyItsRangeAtItsRateAndAddsOnlyWhenAsked) {
  if (::geteuid() != 0) GTEST_SKIP() << "a network namespace needs root";
  const OwnNetwork network;
  Snmpd first(std::string(switch_settings) + "agentaddress udp:192.0.2.18:161,udp:192.0.2.40:161\n");
  Snmpd second(std::string(switch_settings) + "agentaddress udp:192.0.2.30:161\n");
  first.start();
  second.start();
  const MuteHost inside("192.0.2.17");
  const std::array outside{MuteHost("192.0.2.15"), MuteHost("192.0.2.16"), MuteHost("192.0.2.31"),
                           MuteHost("192.0.2.32")};
  const RunningAgent agent("n1");
  const RunningScheduler scheduler({"--agent", agent.socket(), "--threads", "1"});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  const auto discover = [&](const Words& more) {
    Words words{"devices", "discover", "192.0.2.16/28", "--timeout", "4s", "--retries", "0"};
    words.insert(words.end(), more.begin(), more.end());
    return scheduler.blomers(words).output;
  };

  const Instant start = system_clock().monotonic();
  EXPECT_THAT(discover({"--community", "hush-hush", "--rate", "4"}),
              AllOf(ContainsRegex("192.0.2.18 +core-1 +new +Hall B"),
                    ContainsRegex("192.0.2.30 +core-1-2 +new"), HasSubstr("2 of the 14")));
  EXPECT_GE(system_clock().monotonic() - start, Seconds{14 / 4.0});
  EXPECT_THAT(inside.packets(), testing::ElementsAre(HasSubstr("hush-hush")));
  EXPECT_TRUE(scheduler.call("devices.list")["devices"].empty());

  EXPECT_THAT(discover({"--user", "nobody"}), HasSubstr("192.0.2.18: wrong credentials"));
  ASSERT_EQ(scheduler.blomers({"devices", "add", "192.0.2.18", "--community", "hush-hush"}).status, 0);
  EXPECT_THAT(discover({"--community", "hush-hush", "--add"}),
              AllOf(ContainsRegex("core-1 +polled"), ContainsRegex("core-1-2 +added")));
  EXPECT_TRUE(eventually([&] { return scheduler.call("devices.list")["devices"].size() == 2; }));
  for (const MuteHost& host : outside) EXPECT_THAT(host.packets(), testing::IsEmpty());
}

}  // namespace
}  // namespace blomers::test
