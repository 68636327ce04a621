#include <gmock/gmock.h>

#include <csignal>

#include "tests/system/federation/test_site.hpp"

namespace blomers::test {
namespace {

/// Only the host has a node of 8 cores.
class Delegation : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(home_.comes_to_see(2)); }

  std::string job_file(const std::string& command) const {
    const Json task{{"name", "t"}, {"cores", 8}, {"estimate", "1m"}, {"command", command}};
    return home_.folder().write(
        "job.json",
        Json{{"jobs", Json::array({Json{{"name", "big"}, {"tasks", Json::array({task})}}})}}.dump());
  }

  std::string explanation(const std::string& job) const {
    return run(home_.blomers({"explain", job})).output;
  }

  /// Waits for a task to write its process ID there.
  pid_t started_task(const std::string& name) const {
    const bool written = eventually([&] {
      return std::filesystem::exists(home_.folder() / name) && home_.folder().read(name).ends_with('\n');
    });
    return written ? std::stoi(home_.folder().read(name)) : throw Error("the task never started");
  }

  TestSite host_{"girona", 8};
  TestSite home_{"lyon", 2, {"--peer", host_.socket()}};
};

TEST_F(Delegation, RunsACommandThatTheHostNeverSees) {
  const Outcome outcome = run(home_.blomers({"run", job_file("echo secret at $BLOMERS_SITE")}));
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.output, "secret at girona\n");
  EXPECT_EQ(home_.job("big").at("site"), "girona");
  EXPECT_EQ(run(home_.blomers({"logs", "big"})).output, "secret at girona\n");
  EXPECT_THAT(host_.call("jobs.get", {{"job", "big@lyon"}}).dump(),
              testing::Not(testing::HasSubstr("secret")));
  EXPECT_EQ(host_.call("sites.list").at("promises").at("guests").at("kept"), 1);
  const auto agreed = [](const TestSite& site, const std::string& job) {
    const std::string file =
        site.folder().write("agreed.xml", run(site.blomers({"sites", "agreement", job})).output);
    return run({"xmllint", "--xpath",
                "concat(/*/@*, ' ', normalize-space(/*/*[2]), ' ', //*[local-name()='CustomServiceLevel'])",
                file})
        .output;
  };
  EXPECT_THAT(agreed(home_, "big"),
              testing::ContainsRegex("^urn:blomers:.* lyon girona AgreementResponder 20.*Z"));
  EXPECT_EQ(agreed(host_, "big@lyon"), agreed(home_, "big"));

  EXPECT_EQ(run(home_.blomers({"run", job_file("exit 3")})).status, 1);
  EXPECT_EQ(home_.job("big").at("state"), "failed");
}

TEST_F(Delegation, IsFollowedExplainedAndCancelledFromHome) {
  home_.submit(reservation("long", 8, "1h"));
  ASSERT_TRUE(eventually([&] { return home_.job("long").value("running", 0) == 1; }));
  EXPECT_EQ(home_.job("long").at("state"), "delegated");
  EXPECT_THAT(explanation("long"), testing::AllOf(testing::HasSubstr("delegated to the site \"girona\""),
                                                  testing::HasSubstr("there: ")));
  EXPECT_EQ(run(home_.blomers({"hold", "long"})).status, 2);

  host_.kill();
  EXPECT_EQ(run(home_.blomers({"cancel", "long"})).status, 0);
  EXPECT_THAT(explanation("long"), testing::HasSubstr("has not confirmed"));
  host_.start();
  EXPECT_TRUE(host_.job_becomes("long@lyon", "cancelled"));
}

TEST_F(Delegation, StopsATaskThatWasCancelledWhileItsDispatcherWasDown) {
  std::optional<Process> dispatcher(std::in_place, home_.blomers({"dispatch"}));
  ASSERT_EQ(
      run(home_.blomers({"submit", job_file("echo $$ >" + home_.folder() / "pid" + "; exec sleep 100")}))
          .status,
      0);
  const pid_t task = started_task("pid");
  ASSERT_TRUE(eventually([&] { return home_.job("big").value("running", 0) == 1; }));
  dispatcher.reset();
  home_.call("jobs.cancel", {{"job", "big"}});
  ASSERT_TRUE(host_.job_becomes("big@lyon", "cancelled"));
  dispatcher.emplace(home_.blomers({"dispatch"}));
  EXPECT_TRUE(eventually([&] { return ::kill(task, 0) != 0; }));
}

TEST_F(Delegation, RunsOnceThoughBothSchedulersAreKilled) {
  const std::string at = home_.folder().path();
  Process running(
      home_.blomers({"run", job_file("cd " + at + "; echo $$ >>pid; until [ -e go ]; do sleep 0.1; done")}));
  const pid_t task = started_task("pid");
  home_.kill();
  host_.kill();
  home_.folder().write("go", "");
  host_.start();
  home_.start();
  EXPECT_EQ(running.wait(), 0) << running.errors();
  EXPECT_EQ(home_.folder().read("pid"), std::to_string(task) + "\n");
}

TEST_F(Delegation, GoesOnlyWhereTheDispatcherCanReach) {
  host_.reload("engine = \"ssh\"");
  ASSERT_EQ(run(home_.blomers({"submit", job_file("true")})).status, 0);
  EXPECT_THAT(explanation("big"), testing::HasSubstr("blomers dispatch"));
  const Process dispatcher(home_.blomers(
      {"dispatch", "--ssh-config", home_.folder().write("ssh_config", "ProxyCommand false\n")}));
  EXPECT_TRUE(eventually([&] {
    return explanation("big").find("cannot reach girona: ") != std::string::npos;
  })) << explanation("big");
  EXPECT_TRUE(host_.job("big@lyon").empty());
}

TEST_F(Delegation, MovesAJobThatWouldBeLateUnlessItStays) {
  home_.submit(reservation("blocker", 2, "10h"));
  ASSERT_TRUE(home_.job_becomes("blocker", "running"));
  home_.submit(reservation("staying", 1, "0.1s", R"("deadline": "+1h", "stay": true,)"));
  home_.submit(reservation("patient", 1, "0.1s"));
  home_.submit(reservation("urgent", 1, "0.1s", R"("deadline": "+1h",)"));
  EXPECT_TRUE(home_.job_becomes("urgent", "done"));
  EXPECT_EQ(home_.job("staying").at("state"), "queued");
  EXPECT_EQ(home_.job("patient").at("state"), "queued");
}

TEST_F(Delegation, KeepsToTheHostingRulesAndPutsOwnUsersFirst) {
  host_.reload("serve = [\"bern\"]");
  home_.submit(reservation("hosted", 8, "1h", R"("start": "+1h",)"));
  ASSERT_TRUE(eventually([&] {
    return home_.call("jobs.explain", {{"job", "hosted"}}).at("state") == "unplaced";
  }));
  EXPECT_TRUE(host_.job("hosted@lyon").empty());

  host_.reload("serve = [\"lyon\"]");
  ASSERT_TRUE(host_.job_becomes("hosted@lyon", "queued"));
  host_.submit(reservation("own", 8, "5h", R"("start": "+90m",)"));
  EXPECT_TRUE(eventually([&] {
    return host_.job("own").at("expected_end").get<double>() <
           host_.job("own").at("submitted").get<double>() + 6.6 * 3600;
  }));
  EXPECT_TRUE(
      eventually([&] { return host_.call("sites.list").at("promises").at("guests").at("broken") == 1; }));
}

}  // namespace
}  // namespace blomers::test
