#include <rapidcheck.h>

#include "core/json.hpp"
#include "core/random.hpp"
#include "scheduler/alerts/detection/json.hpp"
#include "tests/scheduler/alerts/site.hpp"

namespace blomers::alerts {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Grouping, TheViolationsOfOneNodeAreOneAlertThatGrowsWorse) {
  Site site;
  site.nodes[0][Metric::memory_used] = 0.99;
  EXPECT_THAT(site.pass(6min), ElementsAre(HasSubstr("1 warning: n1: memory use")));
  site.nodes[0][Metric::storage_used] = 0.99;
  EXPECT_THAT(site.pass(1h), ElementsAre(HasSubstr("1 critical: n1: disk use")));
  EXPECT_THAT(site.manager->alerts().at(0).also, ElementsAre(HasSubstr("memory use")));
}

TEST(Grouping, NodesThatGoDownTogetherAreOneAlertWhateverTheirEarlierAlerts) {
  Site site(3);
  site.nodes[0][Metric::storage_used] = 0.99;
  site.nodes[1][Metric::memory_used] = 0.99;
  ASSERT_EQ(site.pass(10min).size(), 2U);
  for (NodeReading& node : site.nodes) node.down = true;
  EXPECT_THAT(site.pass(1h), ElementsAre("3 critical: n1 is down; also 2 more nodes at lyon"));
}

TEST(Grouping, ARackThatFailsAndTheJobThatItDelaysAreOneAlert) {
  Site site(40);
  site.nodes[39].site = "girona";
  site.jobs = {{"film", site.clock.utc() + 1h}};
  std::size_t down = 0;
  const auto lose_some = [&] {
    for (int count = 0; count < 4 && down < 39; ++count) site.nodes[down++].down = true;
  };
  EXPECT_THAT(site.pass(10min, lose_some), ElementsAre(HasSubstr("1 critical: n1 is down; also")));
  EXPECT_THAT(site.manager->alerts().at(0).message, HasSubstr("38 more nodes at lyon"));
  EXPECT_EQ(site.manager->alerts().at(0).members.size(), 40U);

  site.nodes[39].down = true;
  EXPECT_THAT(site.pass(1min), ElementsAre("2 critical: n40 is down"));
}

TEST(Silences, HoldBackWhatTheyCoverUntilTheyExpire) {
  Site site(2);
  site.silences = {{.subject = "lyon", .rule = "disk-*", .until = site.clock.utc() + 1h}};
  for (NodeReading& node : site.nodes) node[Metric::storage_used] = 0.99;
  EXPECT_THAT(site.pass(10min), IsEmpty());
  EXPECT_TRUE(site.manager->alerts().at(1).silenced);
  site.nodes[1].down = true;
  EXPECT_THAT(site.pass(10min), ElementsAre("3 critical: n2 is down"));
  EXPECT_THAT(site.pass(1h),
              ElementsAre(HasSubstr("1 critical: n1: disk use"), HasSubstr("2 critical: n2: disk use")));
}

TEST(Silences, TheSubjectOfAGroupWithNoLocationCoversIt) {
  Site site(3);
  for (NodeReading& node : site.nodes) node = {node.name, "", true};
  ASSERT_EQ(site.pass(1min).size(), 1U);
  site.silences = {{.subject = site.manager->alerts().at(0).subject.name, .until = site.clock.utc() + 1h}};
  site.pass(5s);
  EXPECT_TRUE(site.manager->alerts().at(0).silenced);
}

TEST(AlertManager, ARestartSendsNothingAgainAndResolvesWhatWasFixed) {
  Site site(2);
  for (NodeReading& node : site.nodes) node.down = true;
  ASSERT_EQ(site.pass(1min).size(), 2U);
  std::vector<Alert> stored;
  for (const Alert& alert : site.manager->alerts()) stored.push_back(from_stored_json(to_stored_json(alert)));
  EXPECT_TRUE(stored == site.manager->alerts());
  site.evaluator = {};
  site.manager.emplace(site.clock, stored);
  site.nodes[1].down = false;
  EXPECT_THAT(site.pass(1h), ElementsAre(HasSubstr("2 resolved")));
}

TEST(AlertManager, WhateverHappensEachAlertThatIsSentEndsOnce) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    Site site(5);
    site.interval = 20s;
    site.silences = {{.subject = "n[12]", .until = site.clock.utc() + 15min}};
    std::vector<std::string> notified = site.pass(30min, [&] {
      NodeReading& node = site.nodes[random.below(5)];
      node.down = random.chance(0.4);
      node[Metric::storage_used] = 0.9 + random.unit() / 10;
    });
    site.nodes.clear();
    std::ranges::move(site.pass(20s), std::back_inserter(notified));
    std::set<int> firing;
    for (const std::string& line : notified) {
      if (line.find("resolved") == std::string::npos) {
        firing.insert(std::stoi(line));
      } else {
        RC_ASSERT(firing.erase(std::stoi(line)) == 1U);
      }
    }
    RC_ASSERT(firing.empty());
  }));
}

}  // namespace
}  // namespace blomers::alerts
