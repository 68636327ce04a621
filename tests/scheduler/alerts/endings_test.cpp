// Only a fault that is over is resolved.
#include <rapidcheck.h>

#include "core/random.hpp"
#include "tests/scheduler/alerts/site.hpp"

namespace blomers::alerts {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// n1's /home is full, and people have been told.
class FullDisk : public testing::Test, protected Site {
 protected:
  void SetUp() override {
    node.set_disk(0.99, "/home");
    ASSERT_THAT(pass(5min), ElementsAre(HasSubstr("1 critical")));
  }

  void expect_resolved_only_when_emptied() {
    EXPECT_THAT(pass(1h), IsEmpty());
    node.set_mount("/home", {{"used", 0.5}, {"status", "ok"}});
    EXPECT_THAT(pass(5min), ElementsAre(HasSubstr("1 resolved")));
  }

  FakeNode& node = nodes[0];
};

TEST_F(FullDisk, OutlastsADrainDuringWhichNothingNewBegins) {
  node.drained = true;
  node.set_memory(0.99);
  expect_resolved_only_when_emptied();
  node.drained = false;
  EXPECT_THAT(pass(10min), ElementsAre(HasSubstr("2 warning: n1: memory use")));
}

TEST_F(FullDisk, OutlastsItsNodeBeingDown) {
  node.down = true;
  EXPECT_THAT(pass(1h), ElementsAre("2 critical: n1 is down"));
  node.down = false;
  EXPECT_THAT(pass(5min), ElementsAre(HasSubstr("2 resolved")));
  expect_resolved_only_when_emptied();
}

TEST_F(FullDisk, OutlastsARestartHoweverLongItsNodeIsNotHeard) {
  restart();
  node.reports = {};
  expect_resolved_only_when_emptied();
}

TEST_F(FullDisk, OutlastsARestartWithAValueBetweenItsLevels) {
  node.set_disk(0.94, "/home");
  restart();
  expect_resolved_only_when_emptied();
}

TEST_F(FullDisk, OutlastsAReportThatHasFailed) {
  node.report(Resource::storage, {{"status", "failed"}});
  expect_resolved_only_when_emptied();
}

TEST_F(FullDisk, OutlastsAMountThatHangs) {
  node.set_mount("/home", {{"status", "stale"}, {"used", nullptr}});
  expect_resolved_only_when_emptied();
}

TEST_F(FullDisk, OutlastsBeingMountedReadOnly) {
  node.set_mount("/home", {{"read_only", true}});
  expect_resolved_only_when_emptied();
}

TEST_F(FullDisk, OutlastsAReloadAndANewNameForItsNode) {
  rules = Rules{};
  node.name = "store1";
  expect_resolved_only_when_emptied();
}

TEST_F(FullDisk, OutlastsARemountButIsClosedByAnUnmount) {
  node.set_mount("/home", nullptr);
  EXPECT_THAT(pass(1min), IsEmpty());
  node.set_disk(0.99, "/home");
  EXPECT_THAT(pass(10min), IsEmpty());
  node.set_mount("/home", nullptr);
  EXPECT_THAT(pass(10min), ElementsAre(HasSubstr("(/home is no longer measured): n1: disk use")));
  EXPECT_EQ(to_json(manager->ended().at(0)).at("state"), "closed");
}

TEST_F(FullDisk, GoesOnUnderALowerLimitAndIsClosedByAHigherOne) {
  add_rule("disk-full", {{"metric", "storage.used"}, {"above", "90%"}, {"severity", "critical"}});
  EXPECT_THAT(pass(10min), IsEmpty());
  add_rule("disk-full", {{"metric", "storage.used"}, {"above", "99.5%"}});
  restart();
  EXPECT_THAT(pass(10min), ElementsAre(testing::ContainsRegex("^1 closed .*the rule was changed")));
}

TEST_F(FullDisk, IsClosedWhenItIsExcepted) {
  add_rule("disk-full", {{"metric", "storage.used"}, {"above", "95%"}, {"except", "/tmp, /ho*"}});
  EXPECT_THAT(pass(15s), ElementsAre(HasSubstr("the rule was changed")));
}

TEST_F(FullDisk, IsClosedWithItsRule) {
  rules.disabled = {"disk-full"};
  EXPECT_THAT(pass(10min), ElementsAre(HasSubstr("the rule was disabled")));
  rules.disabled.clear();
  EXPECT_THAT(pass(10min), ElementsAre(HasSubstr("2 critical")));
  rules.thresholds.clear();
  EXPECT_THAT(pass(10min), ElementsAre(HasSubstr("the rule was removed")));
}

TEST_F(FullDisk, IsClosedWithItsNode) {
  nodes.clear();
  EXPECT_THAT(pass(15s), ElementsAre(HasSubstr("the node has left the pool")));
}

TEST(Endings, ANodeThatIsDownStaysSoThroughADrainAndARestartUntilItAnswers) {
  Site site(2);
  for (NodeReading& node : site.nodes) node.down = true;
  ASSERT_EQ(site.pass(1min).size(), 2U);
  site.restart();
  site.nodes[0].drained = true;
  site.nodes[1].down = false;
  site.nodes[1].reports = {};
  EXPECT_THAT(site.pass(1h), IsEmpty());
  site.nodes[1].set_memory(0.1);
  EXPECT_THAT(site.pass(1min), ElementsAre(HasSubstr("2 resolved")));
}

TEST(Endings, AnAlertOfTheFirstReleaseGoesOnAsThatOfTheWorkDisk) {
  Site site;
  site.stored[7] = parse_json(R"({"id": 7, "rule": "disk-full", "severity": "critical", "state": "firing",
    "subject": "n1", "kind": "node", "message": "n1: disk use is 99%, above 95%", "since": "2027-01-01T00:00:00Z",
    "silenced": false, "also": [], "members": [{"kind": "node", "subject": "n1", "lost": false}],
    "told": "critical"})");
  site.restart();
  EXPECT_THAT(site.pass(10min), IsEmpty());
  site.nodes[0].set_disk(0.99);
  EXPECT_THAT(site.pass(10min), IsEmpty());
  EXPECT_EQ(site.firing().item, "/");
  site.restart();
  site.nodes[0].set_disk(0.5);
  EXPECT_THAT(site.pass(10min), ElementsAre(HasSubstr("7 resolved")));
}

TEST(Endings, TheSitesOwnFaultIsSentAtOnceAndLastsUntilItIsResolved) {
  Site site;
  const auto raise = [&] { site.evaluator->raise(standby_lost_rule, {Kind::site, "s", "s"}, "it is lost"); };
  EXPECT_THAT(site.pass(15s, raise), ElementsAre("1 critical: it is lost"));
  site.restart();
  EXPECT_THAT(site.pass(10min), IsEmpty());
  EXPECT_THAT(site.pass(1min, raise), IsEmpty());
  site.evaluator->resolve(standby_lost_rule);
  EXPECT_THAT(site.pass(15s), ElementsAre(HasSubstr("1 resolved")));
}

TEST(Endings, WhateverHappensAFullDiskIsNeverResolvedAndEachAlertThatIsSentEndsOnce) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    Site site(4);
    site.interval = 30s;
    site.silences = {{.subject = "n[12]", .until = site.clock.utc() + 8min}};
    std::vector<std::string> notified = site.pass(15min, [&] {
      FakeNode& node = site.nodes[random.below(4)];
      node.down = random.chance(0.3);
      node.drained = random.chance(0.2);
      node.set_mount("/",
                     {{"used", 0.94 + random.unit() / 20}, {"status", random.chance(0.2) ? "stale" : "ok"}});
      if (random.chance(0.1)) site.restart();
    });
    site.nodes.clear();
    std::ranges::move(site.pass(30s), std::back_inserter(notified));
    std::set<int> firing;
    for (const std::string& line : notified) {
      const auto says = [&](const char* words) { return line.find(words) != std::string::npos; };
      RC_ASSERT_FALSE(says("resolved") && says("disk use"));
      if (says(" after ")) {
        RC_ASSERT(firing.erase(std::stoi(line)) == 1U);
      } else {
        firing.insert(std::stoi(line));
      }
    }
    RC_ASSERT(firing.empty());
  }));
}

}  // namespace
}  // namespace blomers::alerts
