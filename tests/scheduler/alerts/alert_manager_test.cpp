#include "tests/scheduler/alerts/site.hpp"

namespace blomers::alerts {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Grouping, EachFaultOfANodeIsAnAlertOfItsOwn) {
  Site site;
  site.nodes[0].set_disk(0.99, "/home");
  EXPECT_THAT(site.pass(5min), ElementsAre("1 critical: n1: disk use of /home is 99%, above 95%"));
  site.nodes[0].set_disk(0.97, "/var");
  site.nodes[0].set_memory(0.99);
  EXPECT_THAT(site.pass(1h), ElementsAre(HasSubstr("2 critical: n1: disk use of /var"),
                                         HasSubstr("3 warning: n1: memory use")));
  site.nodes[0].set_disk(0.5, "/home");
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("1 resolved")));
}

TEST(Grouping, RulesAboutOneQuantityAreOneAlertThatGrowsWorse) {
  Site site;
  site.add_rule("little", {{"metric", "storage.available_bytes"}, {"below", "1GiB"}});
  site.nodes[0].set_mount("/home", {{"used", 0.9}, {"available_bytes", 1e8}});
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("1 warning: n1: free disk of /home")));
  site.nodes[0].set_disk(0.99, "/home");
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("1 critical: n1: disk use of /home")));
  EXPECT_THAT(site.firing().also, ElementsAre(HasSubstr("free disk")));
}

TEST(Grouping, ASharedFileSystemIsOneAlertAndDifferentDisksAreNot) {
  Site site(3);
  for (FakeNode& node : site.nodes) node.set_disk(0.99, "/home");
  EXPECT_THAT(site.pass(10min), ElementsAre(HasSubstr("/home is 99%, above 95%; also 2 more nodes at lyon")));
  EXPECT_EQ(to_json(site.firing()).at("nodes").size(), 3U);
  for (FakeNode& node : site.nodes) node.set_disk(0.99, "/data/" + node.name);
  EXPECT_EQ(site.pass(10min).size(), 3U);
}

TEST(Grouping, NodesThatGoDownTogetherAreOneAlertWhateverTheirEarlierAlerts) {
  Site site(3);
  site.nodes[0].set_disk(0.99);
  site.nodes[1].set_memory(0.99);
  ASSERT_EQ(site.pass(10min).size(), 2U);
  for (NodeReading& node : site.nodes) node.down = true;
  EXPECT_THAT(site.pass(1h), ElementsAre("3 critical: n1 is down; also 2 more nodes at lyon"));
}

TEST(Grouping, TheDevicesOfAnAgentGoDownWithItButOneWithAWrongPasswordStandsAlone) {
  Site site(5);
  site.nodes[1].site = "girona";
  for (NodeReading& node : site.nodes) node.down = true;
  site.nodes[0].lost_agent = site.nodes[1].lost_agent = "head:7470";
  site.nodes[2].site = site.nodes[3].site = site.nodes[4].site = "porto";
  site.nodes[4].refused = true;
  site.nodes[4].error = "wrong credentials";
  EXPECT_THAT(site.pass(5min),
              ElementsAre(HasSubstr("1 critical: n1 is down; also 1 more node"), "2 critical: n3 is down",
                          "3 critical: n4 is down", "4 critical: n5 is down: wrong credentials"));
}

TEST(Grouping, ADeadlineIsNotFiledUnderANodeThatItsJobDidNotUse) {
  Site site(2);
  JobReading& job = site.add_job("film");
  job.nodes = {"n1"};
  site.nodes[1].down = true;
  EXPECT_THAT(site.pass(1min), ElementsAre("1 critical: n2 is down"));
  job.expected_end = job.deadline.value() + 10min;
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("2 critical: the job \"film\" is expected to end 10m")));
  site.nodes[0].down = true;
  EXPECT_THAT(site.pass(5min), ElementsAre("3 critical: n1 is down"));
}

TEST(Grouping, ARackThatFailsAndTheJobThatRanOnItAreOneAlertThatTellsOfAll) {
  Site site(40);
  site.interval = 5s;
  site.nodes[39].site = "girona";
  JobReading& job = site.add_job("film");
  job.nodes = {"n7"};
  site.pass(5s);
  std::size_t down = 0;
  const auto lose_some = [&] {
    for (int count = 0; count < 4 && down < 39; ++count) site.nodes[down++].down = true;
    job.nodes.clear();
    job.expected_end = job.deadline.value() + 10min;
  };
  EXPECT_THAT(site.pass(6min, lose_some),
              ElementsAre(HasSubstr("1 critical: n1 is down; also"),
                          HasSubstr("1 critical: n1 is down; also 38 more nodes at lyon; the job \"film\"")));
  EXPECT_EQ(site.firing().violations.size(), 40U);

  site.nodes[39].down = true;
  EXPECT_THAT(site.pass(1min), ElementsAre("2 critical: n40 is down"));
}

TEST(Grouping, AStreamOfFailedJobsIsAFewNotificationsForEachUser) {
  Site site;
  const auto fail = [&](const std::string& user) {
    JobReading& job = site.add_job("sweep");
    job.user = user;
    job.state = JobReading::State::failed;
    job.failure = "1 of 1 task failed";
  };
  fail("bo");
  const std::vector<std::string> sent = site.pass(4min, [&] {
    for (int count = 0; count < 10; ++count) fail("ann");
  });
  EXPECT_THAT(sent, testing::SizeIs(testing::Le(5)));
  EXPECT_THAT(sent.at(0), testing::EndsWith("of bo has failed: 1 of 1 task failed"));
  EXPECT_THAT(site.pass(2min), ElementsAre(HasSubstr("also 159 more jobs")));
}

TEST(Silences, HoldBackWhatTheyCoverUntilTheyExpire) {
  Site site(2);
  site.silences = {{.subject = "lyon", .rule = "disk-*", .until = site.clock.utc() + 1h}};
  for (FakeNode& node : site.nodes) node.set_disk(0.99);
  EXPECT_THAT(site.pass(10min), IsEmpty());
  EXPECT_TRUE(site.firing(1).silenced);
  site.nodes[1].down = true;
  EXPECT_THAT(site.pass(10min), ElementsAre("3 critical: n2 is down"));
  EXPECT_EQ(by_node(site.manager->firing()).at("id of n2").worst->rule, node_down_rule);
  EXPECT_THAT(site.pass(1h),
              ElementsAre(HasSubstr("1 critical: n1: disk use"), HasSubstr("2 critical: n2: disk use")));
}

TEST(Silences, TheSubjectOfAGroupWithNoLocationCoversIt) {
  Site site(3);
  for (NodeReading& node : site.nodes) {
    node.site.clear();
    node.down = true;
  }
  ASSERT_EQ(site.pass(1min).size(), 1U);
  site.silences = {{.subject = site.firing().subject.name, .until = site.clock.utc() + 1h}};
  site.pass(5s);
  EXPECT_TRUE(site.firing().silenced);
}

}  // namespace
}  // namespace blomers::alerts
