// The authority's key is replaced, and nobody enrols again.
#include "core/text.hpp"
#include "tests/system/trust/site.hpp"
#include "wire/access/membership.hpp"
#include "wire/access/profile.hpp"

namespace blomers::test {
namespace {

class KeyRotation : public testing::Test {
 protected:
  Words trusting_earlier_key() const {
    Words names;
    const Json authority = scheduler.call("authority.get");
    for (const Json& grant : authority.at("trusting_earlier_key")) names.push_back(grant.at("name"));
    return names;
  }
  std::string new_token(const std::string& user) const {
    return scheduler.call("tokens.create", {{"user", user}})["token"];
  }
  std::string user_of(const std::string& token) const {
    return wire::Client(wire::scheduler_target(scheduler.address(), token)).call("auth")["user"];
  }
  static wire::Membership membership_of(const Machine& machine) {
    return wire::Membership::load(machine.state_dir() + "/membership.json").value();
  }

  RunningScheduler scheduler;
  ScratchFolder folder;
};

TEST_F(KeyRotation, NodesUsersAndTokensGoOnAndAClosedLaptopCatchesUp) {
  const Machine desk("desk");
  Machine laptop("laptop");
  ASSERT_EQ(desk.join(invite_node(scheduler)).status, 0);
  ASSERT_EQ(laptop.join(invite_node(scheduler)).status, 0);
  const Launch at_home{{"XDG_CONFIG_HOME=" + folder / "config", "BLOMERS_SERVER=", "BLOMERS_TOKEN="}};
  ASSERT_EQ(run(invite_node(scheduler, {"--user", "ada"}), at_home).status, 0);
  const std::string first_token = new_token("first");
  laptop.kill();

  ASSERT_EQ(scheduler.blomers({"authority", "rotate"}).status, 0);
  const std::string second_token = new_token("second");
  scheduler.call("authority.rotate");
  ASSERT_TRUE(eventually([&] {
    return trusting_earlier_key() == Words{"laptop", "ada", "first", "second"};
  }));
  scheduler.kill();
  scheduler.start();

  laptop.start();
  EXPECT_EQ(run({program_path("blomers"), "jobs"}, at_home).status, 0);
  EXPECT_TRUE(eventually([&] { return trusting_earlier_key() == Words{"first", "second"}; }));
  EXPECT_EQ(run({program_path("blomers"), "jobs"}, at_home).status, 0);
  EXPECT_TRUE(scheduler.node_becomes("desk", "ok") && scheduler.node_becomes("laptop", "ok"));
  EXPECT_EQ(user_of(first_token), "first");
  EXPECT_EQ(user_of(second_token), "second");
  EXPECT_EQ(user_of(new_token("third")), "third");
  EXPECT_EQ(Machine("new").join(invite_node(scheduler)).status, 0);
}

TEST_F(KeyRotation, TheOldKeyNoLongerPassesForTheSchedulerAndARestoreKeepsTheNew) {
  const Machine n1("n1");
  ASSERT_EQ(n1.join(invite_node(scheduler)).status, 0);
  const wire::Membership before = membership_of(n1);
  ASSERT_EQ(scheduler.blomers({"backup", folder / "backup"}).status, 0);
  const std::string certificate = scheduler.call("authority.rotate")["certificate"];
  ASSERT_TRUE(eventually([&] { return membership_of(n1).authority == certificate; }));

  // Whoever has the backup has the old key.
  RunningScheduler thief;
  thief.kill();
  ASSERT_EQ(thief.blomers({"restore", folder / "backup", "--state-dir", thief.state_dir()}).status, 0);
  thief.start();
  const auto reaches = [](const RunningScheduler& server, const wire::Membership& member) {
    const wire::Client client({wire::Endpoint::parse(server.address(), 0), member.target().tls});
  };
  EXPECT_NO_THROW(reaches(thief, before));
  EXPECT_THROW(reaches(thief, membership_of(n1)), wire::RpcError);

  // Release 0.1.0 takes a renewed certificate, and goes on trusting the first key.
  wire::Membership released = before;
  released.own = membership_of(n1).own;
  EXPECT_NO_THROW(wire::Client(released.target()).call("pool.renew"));

  scheduler.kill();
  EXPECT_THAT(scheduler.blomers({"restore", folder / "backup", "--state-dir", scheduler.state_dir()}).output,
              HasSubstr("key rotation"));
  scheduler.start();
  EXPECT_TRUE(scheduler.node_becomes("n1", "ok"));
}

}  // namespace
}  // namespace blomers::test
