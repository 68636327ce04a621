#include <gmock/gmock.h>

#include "tests/system/federation/test_site.hpp"
#include "wire/call.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* tls_alone = "trust_sockets = false";

TEST(Sites, JoinByAChainOfInvitationsAndFindEachOther) {
  TestSite lyon("lyon", 2, {}, tls_alone);
  const TestSite bern("bern", 8, lyon.invitation(), tls_alone);
  const TestSite girona("girona", 16, bern.invitation(), tls_alone);
  ASSERT_TRUE(lyon.comes_to_see(3));
  EXPECT_THAT(run(lyon.blomers({"sites"})).output, HasSubstr("SITE"));

  Json found;
  ASSERT_TRUE(eventually([&] {
    found =
        parse_json(run(lyon.blomers({"find", "--cores", "4", "--software", "blender>=3.4", "--json"})).output)
            .at("sites");
    return found.size() == 2;
  }));
  EXPECT_THAT((Words{found[0].at("name"), found[1].at("name")}),
              testing::UnorderedElementsAre("bern", "girona"));
  EXPECT_THAT(run(lyon.blomers({"find", "--software", "blender>=9"})).output, HasSubstr("No site"));
  EXPECT_EQ(run(lyon.blomers({"find", "--memory", "lots"})).status, 2);

  lyon.kill();
  ASSERT_TRUE(girona.comes_to_see(2));
  lyon.start();
  EXPECT_TRUE(girona.comes_to_see(3));
}

TEST(Sites, LetInOneSiteForEachInvitationAndShutOutTheRefused) {
  TestSite lyon("lyon", 2, {}, tls_alone);
  const Words invitation = lyon.invitation();
  const TestSite bern("bern", 2, invitation, tls_alone);
  ASSERT_TRUE(lyon.comes_to_see(2));
  TestSite latecomer("latecomer", 2, invitation, tls_alone);
  EXPECT_THAT(latecomer.process().await_log("cannot join "), HasSubstr("unknown, expired, used or revoked"));
  EXPECT_THROW(lyon.call("sites.join", {{"public_key", "none"}}), Error);
  EXPECT_THROW(lyon.call("sites.visit", {{"pass", "1-00"}}), wire::RpcError);

  const std::string id = bern.call("sites.list").at("self");
  lyon.reload(std::string(tls_alone) + "\nrefuse = [\"" + id.substr(0, 12) + "\"]");
  EXPECT_TRUE(lyon.comes_to_see(1));
  EXPECT_TRUE(bern.comes_to_see(1));
}

TEST(Sites, LeaveOnceTheirPeersAreOutOfTheirSettings) {
  const TestSite lyon("lyon", 2, {}, tls_alone);
  const Words flags = lyon.invitation();
  TestSite bern(
      "bern", 2, {},
      std::string(tls_alone) + "\npeers = [\"" + flags[1] + "\"]\ninvitations = [\"" + flags[3] + "\"]");
  ASSERT_TRUE(lyon.comes_to_see(2));
  EXPECT_EQ(run(bern.blomers({"sites", "leave"})).status, 2);
  bern.reload(tls_alone);
  EXPECT_EQ(run(bern.blomers({"sites", "leave"})).status, 0);
  EXPECT_TRUE(lyon.comes_to_see(1));
}

TEST(Sites, PublishGlueInWhichANameStaysText) {
  const TestSite site("R&D<1>", 4);
  const std::string file = site.folder().write("glue.xml", run(site.blomers({"sites", "--glue"})).output);
  const auto value_of = [&](const std::string& name) {
    return run({"xmllint", "--xpath", "string(//*[local-name()='" + name + "'])", file}).output;
  };
  EXPECT_EQ(value_of("Name"), "R&D<1>\n");
  EXPECT_EQ(value_of("TotalLogicalCPUs"), "4\n");
}

TEST(Admission, KeepsEarlierPromisesAndOffersTheEarliestTime) {
  const TestSite site("lyon", 1);
  const auto guarantee = [&](const std::string& name, const std::string& estimate,
                             const std::string& deadline) {
    site.submit(reservation(name, 1, estimate,
                            R"("class": "guaranteed", "start": "+1h", "deadline": ")" + deadline + "\","));
  };
  site.submit(reservation("ordinary", 1, "10h", R"("start": "+1h", "priority": 100,)"));
  guarantee("first", "2h", "+3.5h");
  EXPECT_EQ(site.job("first").at("late"), false);
  const Timestamp deadline = from_unix_seconds(std::ceil(site.job("first").value("deadline", 0.0)));
  EXPECT_THAT(run(site.blomers({"sites", "agreement", "first"})).output,
              testing::HasSubstr(">" + format_timestamp(deadline) + "<"));
  EXPECT_THAT(run(site.blomers({"sites", "agreement", "ordinary"})).errors,
              testing::HasSubstr("has no agreement"));

  std::string refusal;
  try {
    guarantee("second", "1h", "+2.5h");
  } catch (const InputError& error) {
    refusal = error.what();
  }
  ASSERT_THAT(refusal, HasSubstr("the earliest that can be guaranteed"));
  EXPECT_TRUE(site.job("second").empty());
  const double offered = std::stod(refusal.substr(refusal.find("(+") + 2));
  EXPECT_NEAR(offered, 4 * 3600, 120);
  guarantee("second", "1h", "+" + std::to_string(offered) + "s");
  EXPECT_EQ(site.job("first").at("late"), false);
  EXPECT_EQ(site.job("second").at("late"), false);

  EXPECT_THAT(
      [&] { site.submit(reservation("huge", 64, "1s", R"("class": "guaranteed", "deadline": "+1d",)")); },
      ThrowsMessage<InputError>(HasSubstr("fits nowhere")));
}

TEST(Admission, CountsKeptAndBrokenPromises) {
  const TestSite site("lyon", 2);
  site.submit(reservation("kept", 1, "0.1s", R"("class": "guaranteed", "deadline": "+1h",)"));
  // Nobody dispatches this one.
  ASSERT_TRUE(eventually([&] {
    const std::string file = site.folder().write(
        "broken.json", R"({"jobs": [{"name": "broken", "class": "guaranteed", "deadline": "+2s",
        "tasks": [{"name": "t", "estimate": "0.1s", "command": "true"}]}]})");
    return run(site.blomers({"submit", file})).status == 0;
  }));
  EXPECT_TRUE(eventually([&] {
    return site.call("sites.list").at("promises").at("guaranteed") == Json{{"kept", 1}, {"broken", 1}};
  }));
}

TEST(SearchTogether, BorrowsFromANeighbourThatOptsInAndOutlivesIt) {
  const TestSite lyon("lyon", 7, {}, "search_together = true");
  TestSite bern("bern", 2, {"--peer", lyon.socket()}, "search_together = true");
  const TestSite girona("girona", 2, {"--peer", lyon.socket()});
  ASSERT_TRUE(lyon.comes_to_see(3));
  int jobs = 0;
  // Each takes the last one's place, so that the problem stays one that a slow machine can answer in a round.
  const auto submit_large_job = [&] {
    if (jobs > 0) lyon.call("jobs.cancel", {{"job", "large" + std::to_string(jobs)}});
    Json job{{"name", "large" + std::to_string(++jobs)}, {"start", "+1h"}, {"stay", true}};
    for (int i = 0; i < 60; ++i)
      job["tasks"].push_back({{"name", "t" + std::to_string(i)},
                              {"cores", 2 + i % 4},
                              {"estimate", std::to_string(100 + i * i) + "s"}});
    lyon.submit(job.dump());
  };
  ASSERT_TRUE(eventually([&] {
    if (lyon.call("schedule.status", {{"wait", true}}).at("searching") == false) submit_large_job();
    return lyon.call("sites.searches").at("received") > 0;
  }));
  EXPECT_GT(bern.call("sites.searches").at("lent"), 0);
  EXPECT_EQ(girona.call("sites.searches").at("lent"), 0);
  bern.kill();
  submit_large_job();
  EXPECT_EQ(lyon.call("schedule.get").at("placements").size(), 60);
}

TEST(Example, RunsAJobAtAnotherOfThreeSites) {
  const FakeMachine machine(4, gibibytes(16));
  const Outcome outcome =
      run({source_path("examples/federation/three-sites"), "--root", machine.root()},
          {{"BLOMERS_BIN=" + std::filesystem::path(program_path("blomers")).parent_path().string()}});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("Frame 1 was rendered on girona-1, at girona"));
}

}  // namespace
}  // namespace blomers::test
