// An agent that was added by its address: changing its settings, and enrolling it later.
#include <csignal>
#include <filesystem>

#include "tests/system/trust/site.hpp"

namespace blomers::test {
namespace {

class DialledAgent : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(scheduler.node_becomes("n1", "ok")); }

  Json last_audit_entry() const { return scheduler.call("audit.list")["entries"].back(); }

  /// "NAME STATUS" of each entry of nodes.list.
  Words listed() const {
    Words entries;
    const Json listing = scheduler.call("nodes.list");
    for (const Json& node : listing.at("nodes"))
      entries.push_back(node.value("name", "") + ' ' + node.value("status", ""));
    return entries;
  }

  bool is_enrolled_alone() const {
    return eventually([&] {
      return listed() == Words{"n1 ok"} && scheduler.node("n1")["software"]["status"] == "ok" &&
             scheduler.node("n1")["endpoints"].value("cpu", "").starts_with("enrolled:");
    });
  }

  Machine agent{"n1"};
  RunningScheduler scheduler{{"--agent", agent.address()}};
};

TEST_F(DialledAgent, IsConfiguredThroughItsSocketAndTheAuditLogTellsEachOutcome) {
  const Outcome changed = scheduler.blomers({"configure", "--node", "n1", "site=lyon"});
  EXPECT_EQ(changed.status, 0) << changed.errors;
  EXPECT_EQ(agent.call("settings.get")["settings"]["site"], "lyon");
  EXPECT_EQ(last_audit_entry()["action"], "settings.set");

  EXPECT_EQ(scheduler.blomers({"configure", "--node", "n1", "cpu.interval=never"}).status, 2);
  EXPECT_EQ(last_audit_entry()["action"], "settings.set.refused");
  EXPECT_THAT(last_audit_entry().value("subject", ""), HasSubstr("cpu.interval"));

  // As if it were in a folder that the scheduler's user may not enter.
  std::filesystem::rename(agent.state_dir(), agent.state_dir() + ".hidden");
  const Outcome refused = scheduler.blomers({"configure", "--node", "n1", "site=paris"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors,
              testing::AllOf(HasSubstr("blomers invite"), HasSubstr("configure --agent " + agent.state_dir()),
                             Not(HasSubstr("needs the role"))));
  EXPECT_EQ(last_audit_entry()["action"], "settings.set.refused");
}

TEST_F(DialledAgent, AChangeThatIsNeverAnsweredIsUnconfirmed) {
  const RunningScheduler impatient({"--agent", agent.address(), "--stale-after", "6s"});
  ASSERT_TRUE(impatient.node_becomes("n1", "ok"));
  wire::Client client(impatient.socket());
  const Json change{
      {"node", "n1"}, {"method", "settings.set"}, {"params", {{"settings", {{"site", "lyon"}}}}}};
  agent.process().signal(SIGSTOP);
  EXPECT_THAT(refusal_of(client, "nodes.call", change), HasSubstr("lost the connection"));
  agent.process().signal(SIGCONT);
  EXPECT_EQ(impatient.call("audit.list")["entries"].back()["action"], "settings.set.unconfirmed");
}

TEST_F(DialledAgent, StaysOneNodeWhenItEnrolsAndThroughRestartsOfBoth) {
  const Json id = scheduler.node("n1")["id"];
  ASSERT_EQ(agent.join(invite_node(scheduler)).status, 0);
  ASSERT_TRUE(agent.state_becomes("attached"));
  EXPECT_TRUE(is_enrolled_alone());
  EXPECT_EQ(scheduler.node("n1")["id"], id);
  EXPECT_EQ(scheduler.blomers({"configure", "--node", "n1", "site=lyon"}).status, 0);

  agent.kill();
  ASSERT_TRUE(scheduler.node_becomes("n1", "stale"));
  EXPECT_EQ(listed(), Words{"n1 stale"});
  agent.start();
  EXPECT_TRUE(is_enrolled_alone());
  EXPECT_THAT(scheduler.process().errors(), Not(HasSubstr("is refused")));

  scheduler.process().stop();
  scheduler.start();
  EXPECT_TRUE(is_enrolled_alone());
  EXPECT_THAT(scheduler.process().errors(),
              testing::AllOf(HasSubstr("has enrolled"), Not(HasSubstr("is refused"))));
}

TEST_F(DialledAgent, DoesNotLoseItsNodeToACloneThatEnrols) {
  Machine clone("n2");
  clone.become_clone_of(agent);
  clone.join(invite_node(scheduler));
  EXPECT_TRUE(
      eventually([&] { return scheduler.call("nodes.list").dump().find("conflict") != std::string::npos; }));
  EXPECT_EQ(scheduler.node("n1")["endpoints"]["cpu"], agent.address());
}

TEST(DialledParts, EachEnrolsAsItselfAndOneThatDiesIsAnsweredForByTheCopy) {
  Machine cpu("n1", {"--resources", "cpu"});
  const std::string address = "127.0.0.1:" + std::to_string(free_port());
  Process memory({program_path("blomers-agent"), "--listen", address, "--state-dir", cpu.state_dir(),
                  "--name", "n1", "--root", cpu.root(), "--interval", "0.2s", "--resources", "memory"});
  memory.await_log("listening on ");
  RunningScheduler scheduler({"--agent", cpu.address(), "--agent", address});
  const auto is_served_by = [&](const std::string& start) {
    return eventually([&] {
      const Json nodes = scheduler.call("nodes.list")["nodes"];
      return nodes.size() == 1 && member(member(nodes[0], "memory"), "status") == "ok" &&
             std::ranges::count_if(member(nodes[0], "endpoints"), [&](const Json& endpoint) {
               return endpoint.get<std::string>().starts_with(start);
             }) == 2;
    });
  };
  ASSERT_TRUE(is_served_by("127."));
  ASSERT_EQ(cpu.join(invite_node(scheduler)).status, 0);
  ASSERT_TRUE(is_served_by("enrolled:"));
  EXPECT_THAT(scheduler.process().errors(), Not(HasSubstr("is refused")));

  memory.signal(SIGKILL);
  ASSERT_TRUE(scheduler.node_becomes("n1", "stale"));
  const Json reports = scheduler.call("nodes.call", {{"node", "n1"}, {"method", "snapshot"}})["resources"];
  EXPECT_EQ(reports["cpu"]["status"], "ok");
  EXPECT_FALSE(reports["cpu"].contains("error"));
  EXPECT_EQ(reports["memory"]["status"], "stale");
  const Json history = scheduler.call(
      "nodes.call", {{"node", "n1"}, {"method", "history"}, {"params", {{"series", {"memory.used"}}}}});
  EXPECT_FALSE(history["series"][0]["points"].empty());
}

}  // namespace
}  // namespace blomers::test
