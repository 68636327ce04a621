// "blomers doctor" on real services, each with one thing wrong.
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "tests/support/services/services.hpp"
#include "wire/access/membership.hpp"

namespace blomers::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Doctor : public testing::Test {
 protected:
  /// Runs the doctor, behind `wrapper` if there is one. Gives "subject: text -> remedy" of each finding
  /// that has this status.
  Words findings(const std::string& status, const Words& words, Words wrapper = {}) const {
    wrapper.insert(wrapper.end(), {program_path("blomers"), "--json", "doctor"});
    wrapper.insert(wrapper.end(), words.begin(), words.end());
    const Outcome outcome = run(wrapper, surroundings());
    const Json result = parse_json(outcome.output, outcome.errors);
    EXPECT_EQ(outcome.status, result.at("faults") == 0 ? 0 : 1);
    Words found;
    for (const Json& finding : result.at("findings")) {
      if (finding.at("status") != status) continue;
      found.push_back(finding.value("subject", "") + ": " + finding.value("text", "") + " -> " +
                      finding.value("remedy", ""));
    }
    return found;
  }
  Words faults(const Words& words, const Words& wrapper = {}) const {
    return findings("fault", words, wrapper);
  }

  Launch surroundings() const {
    return {{"XDG_CONFIG_HOME=" + home_.path().string(), "BLOMERS_TOKEN=", "MIBS=",
             "SNMP_PERSISTENT_DIR=" + home_ / "snmp", "SNMPCONFPATH=" + home_.path().string()}};
  }

  const ScratchFolder& home() const { return home_; }

 private:
  ScratchFolder home_;
};

auto only(const std::string& fault, const std::string& remedy) {
  return ElementsAre(AllOf(HasSubstr(fault), HasSubstr(remedy)));
}

Words of_agent(const RunningService& agent) {
  return {"agent", "--state-dir", agent.state_dir()};
}

Words of_scheduler(const std::string& address) {
  return {"scheduler", "--server", address};
}

void enrol(const RunningAgent& agent, const RunningScheduler& scheduler) {
  const std::string invitation = scheduler.call("invitations.create").at("invitation");
  wire::join_pool(wire::Endpoint::parse(scheduler.address(), 0), invitation, tls::Kind::node, "n1")
      .save(agent.state_dir() + "/membership.json");
  agent.call("pool.reload");
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
}

/// A certificate of 90 days that was issued `age` ago.
wire::Membership aged_membership(tls::Kind kind, std::chrono::days age, const std::string& scheduler) {
  const Timestamp issued = system_clock().utc() - age;
  const tls::KeyPair authority = tls::new_authority(issued);
  const std::string key = tls::new_private_key();
  return {wire::Endpoint::parse(scheduler, 0),
          authority.certificate,
          {key, tls::issue(authority, tls::public_key_of(key), kind, "ada", issued, std::chrono::days{90})}};
}

/// Runs a program whose wall clock is off by `seconds`.
Words with_clock(const std::string& seconds) {
  return {"env", "LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1", "FAKETIME_DONT_FAKE_MONOTONIC=1",
          "FAKETIME=" + seconds};
}

TEST_F(Doctor, FindsNoFaultInAHealthyPool) {
  const RunningScheduler scheduler;
  const RunningAgent agent("n1");
  enrol(agent, scheduler);
  const Words both{"--state-dir", agent.state_dir(), "--server", scheduler.socket()};
  EXPECT_THAT(faults(both), IsEmpty());
  EXPECT_THAT(findings("ok", both), AllOf(Contains(HasSubstr("the node is in the pool")),
                                          Contains(HasSubstr("healthy nodes: 1 of 1")),
                                          Contains(HasSubstr("pool: this machine's clock agrees"))));
  EXPECT_THAT(scheduler.blomers({"doctor", "scheduler"}).output, testing::EndsWith("\nNo fault found.\n"));
}

TEST_F(Doctor, FindsNoRoute) {
  // The new namespace has no interface that is up, so nothing leaves it.
  EXPECT_THAT(faults(of_scheduler("192.0.2.1"), {"unshare", "--map-root-user", "--net"}),
              only("cannot reach 192.0.2.1:7471", "ip route get 192.0.2.1"));
}

TEST_F(Doctor, FindsAClosedPortFromAUserANodeAndTheScheduler) {
  RunningAgent gone("n2");
  gone.kill();
  RunningScheduler scheduler({"--agent", gone.address()});
  ASSERT_TRUE(
      eventually([&] { return scheduler.node(gone.address()).dump().find("refused") != std::string::npos; }));
  EXPECT_THAT(faults(of_scheduler(scheduler.socket())), only("is closed", "systemctl start blomers-agent"));

  const RunningAgent agent("n1");
  enrol(agent, scheduler);
  scheduler.kill();
  EXPECT_THAT(faults(of_scheduler(scheduler.address())), only("is closed", "listen = "));
  EXPECT_THAT(faults(of_agent(agent)), only("pool: cannot reach", "is closed"));
  EXPECT_THAT(faults(of_agent(gone)), only("It is not running", "systemctl start blomers-agent"));
}

TEST_F(Doctor, FindsThatThisMachinesClockIsOff) {
  if (is_sanitized()) GTEST_SKIP() << "libfaketime and the sanitizers both replace the clock, and deadlock";
  const RunningScheduler scheduler;
  const RunningAgent agent("n1");
  enrol(agent, scheduler);
  EXPECT_THAT(faults(of_agent(agent), with_clock("+600")), only("ahead of the scheduler's", "NTP"));
  // The node agrees with the scheduler, and is not blamed.
  EXPECT_THAT(faults(of_scheduler(scheduler.address()), with_clock("-600")),
              only("behind the scheduler's", "NTP"));
  EXPECT_THAT(faults(of_agent(agent), with_clock("-3d")), only("not valid until", "NTP"));
}

TEST_F(Doctor, FindsThatANodesClockIsOff) {
  if (is_sanitized()) GTEST_SKIP() << "libfaketime and the sanitizers both replace the clock, and deadlock";
  const FakeMachine machine(4, gibibytes(16));
  Words command = with_clock("+600");
  command.insert(command.end(), {program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--state-dir",
                                 home() / "agent", "--name", "n1", "--root", machine.root()});
  Process agent(command);
  const RunningScheduler scheduler({"--agent", agent.await_log("listening on ")});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_THAT(faults(of_scheduler(scheduler.socket())), only("node n1: its clock is", "ahead of"));
}

TEST_F(Doctor, FindsACertificateThatHasExpiredOrSoonWill) {
  const RunningScheduler scheduler;
  const RunningAgent agent("n1");
  const std::string file = agent.state_dir() + "/membership.json";
  aged_membership(tls::Kind::node, std::chrono::days{91}, scheduler.address()).save(file);
  EXPECT_THAT(faults(of_agent(agent)), only("pool: the certificate expired", "\"blomers invite\""));
  aged_membership(tls::Kind::node, std::chrono::days{80}, scheduler.address()).save(file);
  EXPECT_THAT(findings("warning", of_agent(agent)), Contains(HasSubstr("has not been renewed")));

  aged_membership(tls::Kind::user, std::chrono::days{91}, scheduler.address())
      .save(home().write("blomers/membership.json", ""));
  EXPECT_THAT(faults({"scheduler"}), only("you: the certificate expired", "blomers invite --user ada"));
}

TEST_F(Doctor, FindsARevokedNodeAndADamagedCertificate) {
  const RunningScheduler scheduler;
  const RunningAgent agent("n1");
  enrol(agent, scheduler);
  scheduler.call("nodes.revoke", {{"node", "n1"}});
  ASSERT_TRUE(eventually([&] { return agent.call("pool.status").at("state") == "refused"; }));
  EXPECT_THAT(faults(of_agent(agent)), only("revoked", "blomers invite"));
  agent.folder().write("state/membership.json", "{");
  EXPECT_THAT(faults(of_agent(agent)), only("membership.json", "Delete that file"));
}

TEST_F(Doctor, FindsAFullOrReadOnlyDisk) {
  const auto on_disk = [&](const std::string& options, const std::string& preparation) {
    const std::string folder = home().path();
    const std::string script =
        "mount -t tmpfs -o " + options + R"( disk "$0" && )" + preparation + R"( && exec "$@")";
    return faults({"agent", "--state-dir", folder},
                  {"unshare", "--map-root-user", "--mount", "sh", "-c", script, folder});
  };
  EXPECT_THAT(on_disk("size=16m", R"(fallocate -l 16m "$0/filler")"),
              Contains(AllOf(HasSubstr("is full"), HasSubstr("Free some space"))));
  EXPECT_THAT(on_disk("size=1g,nr_inodes=1", "true"), Contains(HasSubstr("no inode left")));
  EXPECT_THAT(on_disk("size=1g,ro", "true"), Contains(HasSubstr("is read-only")));
  EXPECT_THAT(on_disk("size=1g", "true"), only("It is not running", "")) << "an empty disk is no fault";
}

TEST_F(Doctor, TellsAHiddenViewFromAnAgentThatHasNotJoined) {
  const std::string address = "127.0.0.1:" + std::to_string(free_port(Transport::udp));
  const std::string agentx = home() / "agentx";
  home().write("snmpd.conf", "agentaddress " + address + "\nmaster agentx\nagentXSocket " + agentx +
                                 "\nview systemonly included .1.3.6.1.2.1.1\n"
                                 "rocommunity public 127.0.0.1 -V systemonly\nrocommunity all 127.0.0.1\n");
  RunningAgent agent("n1", 4, 0, {"--agentx", agentx});
  const auto asking = [&](const std::string& community) {
    return Words{"agent", "--state-dir", agent.state_dir(), "--snmp", address, "--community", community};
  };
  EXPECT_THAT(findings("skipped", asking("all")), Contains(HasSubstr("no snmpd listens")));

  Process snmpd({"/usr/sbin/snmpd", "-f", "-Le", "-r", "-I", "-smux"}, surroundings());
  agent.process().await_log("joined snmpd");
  EXPECT_THAT(faults(asking("public")), only("view hides", "view systemonly included .1.3.6.1.4.1.8072."));
  EXPECT_THAT(findings("ok", asking("all")), Contains(HasSubstr("shows the agent's subtree")));
  EXPECT_THAT(findings("warning", asking("unknown")), Contains(HasSubstr("--community")));

  // Without its name in the folder, the socket is as closed to the agent as one that it may not use.
  std::filesystem::remove(agentx);
  agent.kill();
  agent.start();
  EXPECT_TRUE(
      eventually([&] { return testing::Value(faults(asking("all")), only("not joined", "agentXPerms")); }));
}

}  // namespace
}  // namespace blomers::test
