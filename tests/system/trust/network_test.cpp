// A scheduler and a node on two machines, with a bad network between them.
#include <unistd.h>

#include "tests/support/peer/raw_peer.hpp"
#include "tests/system/trust/cable.hpp"
#include "tests/system/trust/site.hpp"

namespace blomers::test {
namespace {

class Network : public testing::Test {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "TUN devices need root";
    cable.emplace();
    scheduler_.emplace(cable->at(1) + Words{program_path("blomers-scheduler"), "--listen", "192.0.2.1:7471",
                                            "--state-dir", folder / "scheduler", "--stale-after", "3s"});
    scheduler_->await_log("listening on ");
    start_agent();
  }
  void start_agent() {
    agent.emplace(cable->at(2) + Words{program_path("blomers-agent"), "--state-dir", folder / "agent",
                                       "--name", "n1", "--root", machine_.root(), "--interval", "0.2s"});
    agent->await_log("listening on ");
  }
  Json ask(const std::string& service, std::string_view method, const Json& params = nullptr) const {
    return wire::Client(folder / (service + "/control.sock")).call(method, params, patience);
  }
  Outcome join() const {
    const Outcome invited = run(
        {program_path("blomers"), "--server", folder / "scheduler/control.sock", "invite", "--uses", "9"});
    return run(cable->at(2) + join_command(invited.output) + Words{"--state-dir", folder / "agent"});
  }
  testing::AssertionResult node_becomes(const std::string& status) const {
    if (eventually([&] { return ask("scheduler", "nodes.list")["nodes"][0]["status"] == status; }))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << ask("scheduler", "nodes.list").dump() << '\n'
                                       << scheduler_->errors() << (agent ? agent->errors() : "");
  }

  ScratchFolder folder;
  std::optional<Cable> cable;
  std::optional<Process> agent;

 private:
  FakeMachine machine_{4, gibibytes(16)};
  std::optional<Process> scheduler_;
};

TEST_F(Network, APartitionMakesANodeStaleAndLeavesNoHoleInItsHistory) {
  ASSERT_EQ(join().status, 0);
  ASSERT_TRUE(node_becomes("ok"));
  cable->loss = 1;
  const double cut = unix_seconds(system_clock().utc());
  ASSERT_TRUE(node_becomes("stale"));
  const Json query{{"series", {"memory.used"}},
                   {"from", cut},
                   {"to", unix_seconds(system_clock().utc())},
                   {"resolution", 0.1}};
  cable->loss = 0;
  ASSERT_TRUE(node_becomes("ok"));
  const auto through_scheduler = [&](bool of_copy) {
    return ask("scheduler", "nodes.call",
               {{"node", "n1"}, {"method", "history"}, {"params", query}, {"copy", of_copy}})["series"];
  };
  const Json relayed = through_scheduler(false);
  EXPECT_GE(relayed[0]["points"].size(), 3U);
  EXPECT_EQ(relayed, ask("agent", "history", query)["series"]);
  EXPECT_TRUE(eventually([&] {
    const Json copied = through_scheduler(true);
    return copied[0]["points"].size() >= 2 && copied.dump().find("gap") == std::string::npos;
  }));
}

TEST_F(Network, ANodeJoinsAndReportsThroughLossAndDelay) {
  cable->loss = 0.1;
  cable->delay = 0.05;
  ASSERT_TRUE(eventually([&] { return join().status == 0; }));
  const double joined = unix_seconds(system_clock().utc());
  EXPECT_TRUE(eventually([&] {
    return cable->lost >= 10 && ask("scheduler", "nodes.list")["nodes"][0].value("seen", 0.0) > joined + 1;
  }));
  EXPECT_TRUE(node_becomes("ok"));
}

TEST_F(Network, ANodeThatRestartsUnseenIsNotTakenForAClone) {
  ASSERT_EQ(join().status, 0);
  // The old connection stays open and silent, as after a power cut.
  ASSERT_EQ(run(cable->at(2) + Words{"sh", "-c",
                                     "ip address add 192.0.2.3/32 dev tun0 && ip address del 192.0.2.2/24 "
                                     "dev tun0 && ip route add 192.0.2.0/24 dev tun0"})
                .status,
            0);
  start_agent();
  EXPECT_TRUE(eventually([&] { return ask("agent", "pool.status")["state"] == "attached"; }));
  EXPECT_THAT(agent->errors(), Not(HasSubstr("clone")));
}

TEST_F(Network, AnotherMachineGetsNothingWithoutTlsAndAnIdentity) {
  EXPECT_THAT(
      run(cable->at(2) + Words{"nc", "-N", "192.0.2.1", "7471"}, {.input = request_line("nodes.list")})
          .output,
      HasSubstr("must use TLS"));
  const Words trusting{
      "--cacert", folder.write("authority.pem", ask("scheduler", "service.info").value("authority", ""))};
  EXPECT_THAT(fetch("https://192.0.2.1:7471/metrics", trusting, cable->at(2)), testing::StartsWith("401"));
  EXPECT_EQ(fetch("https://192.0.2.1:7471/healthz", trusting, cable->at(2)), "200 ok\n");
  const std::string token = ask("scheduler", "tokens.create", {{"user", "ada"}})["token"];
  EXPECT_EQ(run(cable->at(2) + Words{program_path("blomers"), "--server", "192.0.2.1", "nodes"},
                {{"BLOMERS_TOKEN=" + token}})
                .status,
            0);
}

}  // namespace
}  // namespace blomers::test
