// Nodes join by invitation, reconnect by themselves, and can be removed.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "tests/system/trust/site.hpp"
#include "wire/access/membership.hpp"

namespace blomers::test {
namespace {

class Join : public testing::Test {
 protected:
  void enrol(const Machine& machine, const std::string& name) const {
    const Outcome joined = machine.join(invite_node(scheduler));
    EXPECT_THAT(joined.output, HasSubstr(name + " is in the pool")) << joined.errors;
    EXPECT_TRUE(scheduler.node_becomes(name, "ok"));
  }
  std::size_t listed() const { return scheduler.call("nodes.list")["nodes"].size(); }

  RunningScheduler scheduler;
  Machine n1{"n1"};
};

TEST_F(Join, OneCommandPutsANodeInThePoolForGood) {
  const Json id = n1.call("snapshot")["id"];
  enrol(n1, "n1");
  EXPECT_EQ(scheduler.blomers({"configure", "--all", "cpu.interval=3s"}).status, 0);
  EXPECT_EQ(n1.call("settings.get")["settings"]["cpu.interval"], "3s");
  scheduler.kill();
  scheduler.start();
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  n1.kill();
  ASSERT_TRUE(scheduler.node_becomes("n1", "stale"));
  n1.start();
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_EQ(scheduler.node("n1")["id"], id);
}

TEST_F(Join, WorksBeforeTheAgentRunsAndFromStandardInput) {
  n1.kill();
  Words command =
      invite_node(scheduler) + Words{"--state-dir", n1.state_dir(), "--root", n1.root(), "--json"};
  const std::string invitation = std::exchange(command[3], "-");
  EXPECT_EQ(parse_json(run(command, {.input = "\xEF\xBB\xBF" + invitation + "\r\n"}).output)["attached"],
            false);
  n1.start();
  EXPECT_TRUE(scheduler.node_becomes("n1", "ok"));
}

TEST_F(Join, OnlyAValidInvitationOfThisPoolLetsANodeIn) {
  const auto changed_at = [](Words command, std::size_t at) {
    command[3][at] = command[3][at] == '0' ? '1' : '0';
    return command;
  };
  const Words twice = invite_node(scheduler, {"--uses", "2"});
  EXPECT_THAT(n1.join(changed_at(twice, 20)).errors, HasSubstr("not from this pool"));
  EXPECT_THAT(n1.join(changed_at(twice, 100)).errors, HasSubstr("the invitation is unknown"));
  EXPECT_THAT(n1.join(invite_node(scheduler, {"--expires", "0.001s"})).errors, HasSubstr("expired"));
  Words other = twice;
  other[3] = scheduler.call("invitations.create", {{"user", "ada"}})["invitation"];
  EXPECT_THAT(n1.join(other).errors, HasSubstr("is for a user"));
  other[3] = scheduler.call("tokens.create", {{"user", "ada"}, {"role", "admin"}})["token"];
  EXPECT_EQ(n1.join(other).status, 1);
  other[3].pop_back();
  EXPECT_EQ(n1.join(other).status, 2);
  EXPECT_EQ(run(twice + Words{"--state-dir", n1.state_dir() + "/node-id/none"}).status, 1);
  EXPECT_EQ(n1.call("pool.status")["state"], "alone");

  EXPECT_EQ(n1.join(twice).status, 0);
  EXPECT_EQ(Machine("n2").join(twice).status, 0);
  EXPECT_THAT(n1.join(twice).errors, HasSubstr("used up"));
  EXPECT_EQ(listed(), 2U);
}

TEST_F(Join, ReachesEveryProcessOfANode) {
  const Machine n2("n2", {"--resources", "cpu"});
  Process memory({program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--state-dir", n2.state_dir(),
                  "--root", n2.root(), "--name", "n2", "--resources", "memory"});
  memory.await_log("listening on ");
  ASSERT_EQ(n2.join(invite_node(scheduler)).status, 0);
  EXPECT_EQ(scheduler.node("n2")["endpoints"].size(), 2U);
  EXPECT_EQ(listed(), 1U);
}

TEST_F(Join, RootJoinsOnBehalfOfTheServicesUser) {
  if (::geteuid() != 0) GTEST_SKIP() << "it takes root to be two users";
  const ScratchFolder state;
  ASSERT_EQ(::chown(state.path().c_str(), 65534, 65534), 0);
  // Through a descriptor, since that user may not be able to reach the build folder.
  Process agent(
      {"sh", "-c",
       R"(exec setpriv --reuid 65534 --regid 65534 --clear-groups --pdeathsig keep /proc/self/fd/3 "$@" 3<"$0")",
       program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--state-dir", state.path(), "--name", "n2",
       "--resources", "memory"});
  agent.await_log("listening on ");
  EXPECT_THAT(run(invite_node(scheduler) + Words{"--state-dir", state.path()}).output,
              HasSubstr("n2 is in the pool"));
  struct stat status {};
  ASSERT_EQ(::stat((state / "membership.json").c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, 65534U);
}

TEST_F(Join, ACloneIsNoticedWhileItsOriginalIsOff) {
  enrol(n1, "n1");
  const Json id = scheduler.node("n1")["id"];
  n1.kill();
  Machine n2("n2");
  n2.become_clone_of(n1);
  ASSERT_TRUE(n2.state_becomes("clone"));
  EXPECT_EQ(scheduler.node("127.0.0.1")["status"], "conflict");
  EXPECT_EQ(scheduler.node("n1")["status"], "stale");
  enrol(n2, "n2");
  n1.start();
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_EQ(scheduler.node("n1")["id"], id);
  EXPECT_EQ(listed(), 2U);
}

TEST_F(Join, ACloneThatLooksTheSameIsNoticedBesideItsOriginal) {
  enrol(n1, "n1");
  Machine n2("n2");
  n2.set_system_id("n1");
  n2.become_clone_of(n1);
  ASSERT_TRUE(n2.state_becomes("clone"));
  EXPECT_THAT(scheduler.blomers({"nodes"}).output, HasSubstr("certificate of \"n1\""));
  enrol(n2, "n2");
  EXPECT_NE(scheduler.node("n1")["id"], scheduler.node("n2")["id"]);
  EXPECT_EQ(scheduler.node("n1")["status"], "ok");
}

TEST_F(Join, NetworkCardsCountForMoreThanTheSystemsId) {
  const auto set_card = [&](const std::string& address) {
    const std::string card = n1.root() + "/sys/class/net/eth0";
    std::filesystem::create_directories(card + "/device");
    replace_file(card + "/addr_assign_type", "0\n");
    replace_file(card + "/address", address);
  };
  set_card("00:00:5e:00:53:01");
  enrol(n1, "n1");
  n1.kill();
  n1.set_system_id("reinstalled");
  n1.start();
  EXPECT_TRUE(n1.state_becomes("attached"));
  n1.kill();
  n1.set_system_id("n1");
  set_card("00:00:5e:00:53:02");
  n1.start();
  EXPECT_TRUE(n1.state_becomes("clone"));
}

TEST_F(Join, CopiesOfAnImageThatHadNotJoinedBecomeNodesOfTheirOwn) {
  Machine n2("n2");
  n2.become_clone_of(n1);
  enrol(n1, "n1");
  enrol(n2, "n2");
  const Json id = scheduler.node("n2")["id"];
  EXPECT_NE(id, scheduler.node("n1")["id"]);
  n2.kill();
  n2.start();
  EXPECT_EQ(n2.call("snapshot")["id"], id);
}

TEST_F(Join, DrainedAndRemovedNodesStaySoAcrossRestarts) {
  enrol(n1, "n1");
  const auto restart = [&] {
    scheduler.kill();
    n1.kill();
    scheduler.start();
    n1.start();
    ASSERT_TRUE(n1.state_becomes("attached"));
  };
  scheduler.call("jobs.submit", waiting_job("a"));
  ASSERT_EQ(scheduler.blomers({"nodes", "drain", "n1"}).status, 0);
  restart();
  EXPECT_EQ(scheduler.node("n1")["status"], "drained");
  EXPECT_EQ(scheduler.call("schedule.get")["unplaced"].size(), 1U);
  ASSERT_EQ(scheduler.blomers({"nodes", "resume", "n1"}).status, 0);
  EXPECT_TRUE(eventually([&] { return scheduler.call("schedule.get")["placements"].size() == 1; }));

  const Json id = scheduler.node("n1")["id"];
  ASSERT_EQ(scheduler.blomers({"nodes", "remove", "n1"}).status, 0);
  restart();
  EXPECT_EQ(listed(), 0U);
  enrol(n1, "n1");
  EXPECT_EQ(scheduler.node("n1")["id"], id);
}

TEST_F(Join, ARevokedNodeIsPutOutAtOnceAndNeedsANewInvitation) {
  enrol(n1, "n1");
  const Json id = scheduler.node("n1")["id"];
  wire::Client with_its_key(wire::Membership::load(n1.state_dir() + "/membership.json").value().target());
  EXPECT_THAT(refusal_of(with_its_key, "jobs.list"), HasSubstr("-32001"));
  ASSERT_EQ(scheduler.blomers({"nodes", "revoke", "n1"}).status, 0);
  EXPECT_TRUE(n1.state_becomes("refused"));
  EXPECT_EQ(listed(), 0U);
  EXPECT_THAT(refusal_of(with_its_key, "pool.renew"), HasSubstr("-32001"));
  enrol(n1, "n1");
  EXPECT_EQ(scheduler.node("n1")["id"], id);
  EXPECT_THAT(refusal_of(with_its_key, "pool.renew"), HasSubstr("-32001"));
}

TEST_F(Join, ADamagedMembershipIsReportedAndMendedByJoiningAgain) {
  n1.kill();
  n1.folder().write("state/membership.json", "{\"version\": 1,");
  n1.start();
  EXPECT_THAT(n1.call("pool.status").value("error", ""), HasSubstr("membership.json:1"));
  enrol(n1, "n1");
}

TEST(DownNodes, ASchedulerThatWasPausedDoesNotBlameItsAgents) {
  RunningScheduler scheduler({"--stale-after", "4s"});
  const Machine n1("n1");
  ASSERT_EQ(n1.join(invite_node(scheduler)).status, 0);
  scheduler.process().signal(SIGSTOP);
  // The pause must outlast --stale-after, so wait until the agent's snapshots are newer than that.
  const auto snapshot_time = [&] { return n1.call("snapshot")["time"].get<double>(); };
  const double paused = snapshot_time();
  ASSERT_TRUE(eventually([&] { return snapshot_time() > paused + 5; }));
  const double resumed = unix_seconds(system_clock().utc());
  scheduler.process().signal(SIGCONT);
  ASSERT_TRUE(eventually([&] { return scheduler.node("n1")["seen"] > resumed + 1; }));
  EXPECT_THAT(scheduler.process().errors(), Not(HasSubstr("is down")));
}

TEST(Renewal, ANodeOutlivesItsFirstCertificate) {
  const ScratchFolder folder;
  const auto set_lifetime = [&](const std::string& span) {
    return folder.write("scheduler.toml", "access.certificate_lifetime = '" + span + "'\n");
  };
  RunningScheduler scheduler({"--config", set_lifetime("9s")});
  Machine n1("n1");
  ASSERT_EQ(n1.join(invite_node(scheduler)).status, 0);
  const double first_end = n1.call("pool.status")["expires"];
  set_lifetime("1d");
  scheduler.process().signal(SIGHUP);
  ASSERT_TRUE(eventually([&] {
    return n1.call("pool.status")["expires"] > first_end + 3600 &&
           unix_seconds(system_clock().utc()) > first_end;
  }));
  scheduler.kill();
  scheduler.start();
  EXPECT_TRUE(scheduler.node_becomes("n1", "ok"));
  n1.kill();
  n1.start();
  EXPECT_TRUE(n1.state_becomes("attached"));
}

}  // namespace
}  // namespace blomers::test
