// Job names belong to their users.
#include "tests/system/trust/site.hpp"
#include "wire/access/profile.hpp"

namespace blomers::test {
namespace {

class JobNames : public testing::Test {
 protected:
  wire::Target user(const std::string& name) const {
    const Json made = scheduler.call("tokens.create", {{"user", name}, {"role", "submitter"}});
    return wire::scheduler_target(scheduler.address(), made.at("token"));
  }
  static Json job_file(const std::string& name, const std::string& task, const std::string& fields = "") {
    return {{"text", "<job name='" + name + "' " + fields + "><task name='t' " + task + "/></job>"}};
  }
  static Json submit(wire::Client& client, const std::string& name, const std::string& task = "estimate='1h'",
                     const std::string& fields = "") {
    return client.call("jobs.submit", job_file(name, task, fields)).at("jobs").at(0).at("id");
  }
  static Json id_of(wire::Client& client, const std::string& name) {
    return client.call("jobs.get", {{"job", name}}).at("id");
  }
  void SetUp() override { ASSERT_TRUE(scheduler.node_becomes("n1", "ok")); }

  RunningAgent agent{"n1", 1};
  RunningScheduler scheduler{{"--agent", agent.address(), "--threads", "1"}};
  wire::Client ann{user("ann")};
  wire::Client bob{user("bob")};
  wire::Client anonymous{scheduler.address()};
};

TEST_F(JobNames, MeanTheCallersOwnJobFirst) {
  const Json anns = submit(ann, "train");
  EXPECT_EQ(id_of(anonymous, "train"), anns);
  EXPECT_THAT(refusal_of(bob, "jobs.cancel", {{"job", "train"}}), HasSubstr("belongs to ann"));
  const Json bobs = submit(bob, "train");
  EXPECT_THAT(refusal_of(ann, "jobs.submit", job_file("train", "estimate='1h'")),
              HasSubstr("in the queue already"));
  EXPECT_EQ(id_of(ann, "train"), anns);
  EXPECT_EQ(id_of(bob, "train"), bobs);
  EXPECT_THAT(refusal_of(anonymous, "jobs.get", {{"job", "train"}}), HasSubstr("1 (ann), 2 (bob)"));
  const Outcome ambiguous = scheduler.blomers({"cancel", "train"});
  EXPECT_EQ(ambiguous.status, 2);
  EXPECT_THAT(ambiguous.errors, HasSubstr("1 (ann), 2 (bob)"));

  ann.call("jobs.cancel", {{"job", "train"}});
  EXPECT_EQ(id_of(ann, "train"), anns) << "her ended job comes before his live one";
  EXPECT_EQ(id_of(anonymous, "train"), bobs) << "one live job is not ambiguous";
  EXPECT_EQ(ann.call("jobs.retry", {{"job", "train"}}).at("id"), anns);
  submit(bob, anns.dump());
  EXPECT_EQ(id_of(ann, anns.dump()), anns) << "his job's name does not hide her job's ID";
}

TEST_F(JobNames, NamesakesArePlannedExplainedAndRestoredApart) {
  const Json anns = submit(ann, "train");
  ASSERT_TRUE(eventually([&] { return ann.call("jobs.get", {{"job", anns}}).at("state") == "running"; }));
  const Json bobs = submit(bob, "train", "estimate='2h'", "class='guaranteed' deadline='+4h'");
  scheduler.kill();
  scheduler.start();
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));

  const Json plan = scheduler.call("schedule.get");
  ASSERT_EQ(plan.at("placements").size(), 2);
  for (const Json& placed : plan.at("placements")) {
    EXPECT_EQ(placed.at("job"), "train");
    EXPECT_EQ(placed.value("running", false), placed.at("job_id") == anns);
    EXPECT_NEAR(placed.value("end", 0.0) - placed.value("start", 0.0),
                placed.at("job_id") == anns ? 3600 : 7200, 1);
  }
  EXPECT_EQ(scheduler.call("jobs.explain", {{"job", anns}}).at("state"), "running");
  const Json waiting = scheduler.call("jobs.explain", {{"job", bobs}});
  EXPECT_EQ(waiting.at("state"), "waiting");
  EXPECT_THAT(waiting.dump(), HasSubstr("1 task of job train #1"));
  EXPECT_THAT(scheduler.blomers({"schedule"}).output,
              testing::AllOf(HasSubstr("train #1"), HasSubstr("train #2")));
}

TEST_F(JobNames, APreviewReplacesOnlyTheCallersOwnNamesake) {
  const Json anns = submit(ann, "train");
  submit(bob, "train");
  const Json plan = bob.call("plan.preview", job_file("train", "estimate='1m'"));
  ASSERT_EQ(plan.at("jobs").size(), 2);
  EXPECT_EQ(plan["jobs"][0].at("id"), anns);
  EXPECT_FALSE(plan["jobs"][1].contains("id"));
  EXPECT_EQ(plan.at("previewed"), Json::array({"train"}));
}

}  // namespace
}  // namespace blomers::test
