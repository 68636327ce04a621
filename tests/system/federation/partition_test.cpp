#include <gtest/gtest.h>

#include "core/random.hpp"
#include "tests/system/federation/test_site.hpp"

namespace blomers::test {
namespace {

/// Two network namespaces of our own, with one cable between them.
class TwoNetworks {
 public:
  TwoNetworks() : first_({"unshare", "-rn", "sh", "-c", "echo ready >&2; exec sleep 600"}) {
    first_.await_log("ready");
    second_.emplace(inside(0, {"unshare", "-n", "sh", "-c", "echo ready >&2; exec sleep 600"}));
    second_->await_log("ready");
    shell(0, "ip link add cable type veth peer name cable netns " + std::to_string(second_->id()));
    for (const int side : {0, 1})
      shell(side,
            "ip link set lo up && ip address add " + host(side) + "/24 dev cable && ip link set cable up");
  }

  static std::string host(int side) { return "10.9.0." + std::to_string(side + 1); }

  Words inside(int side, const Words& command = {}) const {
    Words words{"nsenter", "--preserve-credentials",
                "-U",      "-n",
                "-t",      std::to_string(side == 0 ? first_.id() : second_->id())};
    words.insert(words.end(), command.begin(), command.end());
    return words;
  }

  void plug(bool in) const { shell(0, in ? "ip link set cable up" : "ip link set cable down"); }

 private:
  void shell(int side, const std::string& text) const {
    const Outcome outcome = run(inside(side, {"sh", "-c", "PATH=$PATH:/usr/sbin; " + text}));
    if (outcome.status != 0) throw Error(outcome.errors);
  }

  Process first_;
  std::optional<Process> second_;
};

/// Whether the site's overlay has given up on all its neighbours.
bool is_isolated(const TestSite& site) {
  return site.call("sites.list").at("sites").at(0).at("neighbours").empty();
}

TEST(Partitions, LeaveEachJobWithOneOwnerWhicheverSideIsKilledAtWhicheverStep) {
  const TwoNetworks networks;
  TestSite host("girona", 64, {"--listen", TwoNetworks::host(0) + ":7471"}, "trust_sockets = false",
                networks.inside(0));
  Words flags = host.invitation();
  flags.insert(flags.end(), {"--listen", TwoNetworks::host(1) + ":7471"});
  TestSite home("lyon", 2, flags, "trust_sockets = false", networks.inside(1));
  ASSERT_TRUE(home.comes_to_see(2));

  // Each side logs a step once it is on disk.
  const std::vector<std::pair<TestSite*, std::string>> steps{
      {&home, ": proposed"}, {&host, ": accepted"}, {&host, ": done"}};
  Random random(1);
  Words names;
  for (const auto& [witness, step] : steps) {
    for (TestSite* victim : {&home, &host}) {
      const std::size_t logged = witness->process().errors().size();
      for (int i = 0; i < 3; ++i)
        home.submit(reservation(names.emplace_back("job" + std::to_string(names.size())), 8,
                                std::to_string(0.4 * random.unit() + 0.01) + "s"));
      ASSERT_TRUE(eventually([&, witness = witness, step = step] {
        return witness->process().errors().find(step, logged) != std::string::npos;
      })) << step;
      victim->kill();
      const bool cut = random.chance(0.5);
      if (cut) networks.plug(false);
      victim->start();
      if (cut) {
        ASSERT_TRUE(eventually([&] { return is_isolated(home) && is_isolated(host); }));
      }
      networks.plug(true);
      for (const std::string& name : names)
        ASSERT_TRUE(home.job_becomes(name, "done")) << name << step << '\n'
                                                    << home.process().errors() << host.process().errors();
    }
  }
  std::multiset<std::string> done_there;
  const Json listed = host.call("jobs.list");
  for (const Json& job : listed.at("jobs")) {
    if (job.at("state") != "returned")
      done_there.insert(job.value("name", "") + " " + job.value("state", ""));
  }
  std::multiset<std::string> expected;
  for (const std::string& name : names) expected.insert(name + "@lyon done");
  EXPECT_EQ(done_there, expected);
}

}  // namespace
}  // namespace blomers::test
