#include <gtest/gtest.h>

#include "simulation/federation/experiment.hpp"
#include "simulation/federation/member.hpp"

namespace blomers::federation::simulator {
namespace {

using namespace std::chrono_literals;

/// Site 0 has Linux, and the others have one machine each of `hosts`.
void add_sites(World& world, const std::vector<Machine>& hosts) {
  world.add_site({"linux", 4}, -1);
  for (const Machine& machine : hosts) world.add_site(machine, 0);
  world.run_for(30s);
}

TEST(Overlay, KeepsAboutSixNeighboursAndShortPaths) {
  World world(1, {}, {});
  build_federation(world, {.sites = 150});
  const Topology topology = world.topology();
  EXPECT_TRUE(topology.connected);
  EXPECT_NEAR(topology.mean_neighbours, 6, 0.8);
  EXPECT_LE(topology.diameter, 5);
}

TEST(Overlay, RecoversFromTheLossOfAFifth) {
  const Experiment experiment{.sites = 100, .jobs_per_site = 2, .arrivals = 20s, .job_length = 10s};
  World world(2, {}, {});
  build_federation(world, experiment);
  for (int site = 0; site < 20; ++site) world.member(site).kill();  // the oldest, by which others joined
  const Outcome outcome = run_jobs(world, experiment);
  EXPECT_EQ(outcome.completed, outcome.jobs);
  EXPECT_TRUE(world.topology().connected);
  EXPECT_NEAR(world.topology().mean_neighbours, 6, 0.8);
}

TEST(Overlay, HealsAfterAPartition) {
  World world(3, {}, {});
  build_federation(world, {.sites = 30});
  std::vector<int> parts(30);
  std::fill_n(parts.begin(), 15, 1);
  world.partition(parts);
  world.run_for(120s);
  ASSERT_FALSE(world.topology().connected);
  world.partition({});
  world.run_for(60s);
  EXPECT_TRUE(world.topology().connected);
}

TEST(Overlay, DropsASiteThatLeavesAtOnce) {
  World world(4, {}, {});
  add_sites(world, {{"bsd", 1}, {"bsd", 1}});
  world.member(0).act([](Site& site) { site.overlay().leave(); });
  world.member(0).kill();
  world.run_for(0.2s);
  EXPECT_EQ(world.member(1).site()->overlay().neighbour_ids(), std::vector<SiteId>{"2"});
}

TEST(Survey, ReachesEverySiteThatHasWhatIsAsked) {
  World world(5, {}, {});
  build_federation(world, {.sites = 60});
  std::size_t expected = 0;
  for (int site = 1; site < 60; ++site) expected += world.member(site).machine().system == "os-1" ? 1 : 0;
  std::size_t seen = 0;
  world.member(0).act([&](Site& site) {
    site.survey({"os-1"}, 2s, [&](const std::vector<Site::SurveyReply>& replies) { seen = replies.size(); });
  });
  world.run_for(3s);
  EXPECT_EQ(seen, expected);
}

TEST(Negotiation, MeetsTheTargetsInTheExperimentOfMaGate) {
  const Experiment experiment{.sites = 50, .jobs_per_site = 25, .arrivals = 3h};
  World world(6, {.heartbeat = 600s}, {.max_jobs = 5});
  build_federation(world, experiment);
  const Outcome outcome = run_jobs(world, experiment);
  EXPECT_GE(outcome.completed, outcome.runnable * 0.95);
  EXPECT_GT(outcome.delegated, outcome.jobs / 2);
  EXPECT_LT(outcome.messages_per_delegation(), 30);
}

TEST(Negotiation, LearnsWhereARareKindIsServed) {
  const auto messages = [](bool learn) {
    World world(7, {.learn = learn, .heartbeat = 600s}, {.max_jobs = 100});
    build_federation(world, {.sites = 80});
    world.add_site({"rare", 100}, 79);
    world.run_for(1h);
    for (int i = 0; i < 20; ++i) world.submit({0, "rare", 1, 10s}, 60s * i);
    world.run_for(1h);
    for (const Job& job : world.jobs()) EXPECT_EQ(job.ran_at, 80);
    return world.traffic.search;
  };
  EXPECT_LT(messages(true) * 2, messages(false));
}

TEST(Negotiation, TakesTheEarliestOffer) {
  World world(8, {}, {});
  add_sites(world, {{"bsd", 1}, {"bsd", 1}, {"bsd", 1}});
  world.submit({1, "bsd", 1, 300s});
  world.submit({2, "bsd", 1, 100s});
  world.submit({3, "bsd", 1, 200s});
  const JobId id = world.submit({0, "bsd", 1, 10s}, 1s);
  world.run_for(400s);
  EXPECT_EQ(world.job(id).ran_at, 2);
}

TEST(Negotiation, MovesAJobThatWouldBeLateAndRelaxesWhenAllRefuse) {
  World world(9, {}, {});
  add_sites(world, {{"linux", 4}});
  const Timestamp now = world.clock.utc();
  world.submit({0, "linux", 4, 1000s});
  const JobId on_time = world.submit({0, "linux", 4, 100s, now + 120s}, 1s);
  const JobId late = world.submit({0, "linux", 4, 100s, now + 120s}, 10s);
  world.run_for(300s);
  EXPECT_EQ(world.job(on_time).ran_at, 1);
  EXPECT_LE(world.job(on_time).ended, now + 120s);
  EXPECT_EQ(world.job(late).ran_at, 1);
  EXPECT_GT(world.job(late).ended, now + 120s);
}

TEST(Negotiation, AsksOnlyBrieflyForAKindThatNobodyHasAndStillFindsANewcomer) {
  World world(10, {.heartbeat = 60s}, {});
  add_sites(world, {{"bsd", 1}});
  world.submit({0, "plan9", 1, 10s});
  world.run_for(1000s);
  const JobId later = world.submit({0, "plan9", 1, 10s});
  world.run_for(20s);
  EXPECT_EQ(world.member(0).site()->negotiator().progress(later).value().rounds, 3);  // one an attempt

  world.add_site({"plan9", 1}, 1);
  world.run_for(200s);
  EXPECT_EQ(world.job(later).outcome, Stage::done);
}

TEST(Negotiation, AsksNobodyUnderAStrategyWithNoRounds) {
  World world(10, {.rounds = {}, .heartbeat = 60s}, {});
  add_sites(world, {{"bsd", 1}});
  const JobId first = world.submit({0, "bsd", 1, 10s});
  const JobId second = world.submit({0, "bsd", 1, 10s}, 1s);
  world.run_for(60s);
  for (const JobId id : {first, second})
    EXPECT_EQ(world.member(0).site()->negotiator().progress(id).value().rounds, 0);
}

TEST(Negotiation, GivesUpAfterABoundedNumberOfRounds) {
  World world(10, {.heartbeat = 60s}, {});
  add_sites(world, {{"bsd", 1}});
  const JobId id = world.submit({0, "plan9", 1, 10s});
  world.run_for(3h);
  const SearchProgress progress = world.member(0).site()->negotiator().progress(id).value();
  EXPECT_TRUE(progress.given_up);
  EXPECT_EQ(progress.rounds, 32);

  world.add_site({"plan9", 1}, 1);
  world.run_for(1s);
  world.member(0).act([](Site& site) { site.negotiator().renew(); });
  world.run_for(60s);
  EXPECT_EQ(world.job(id).outcome, Stage::done);
}

TEST(HostingLimits, SayWhomHowMuchAndWhen) {
  const Contact lyon{"0123456789abcdef", "lyon"};
  const Work hour{.core_time = 1h};
  EXPECT_TRUE(HostingRules{.serve = {"lyon"}}.admit(lyon, hour, {}));
  EXPECT_TRUE(HostingRules{.serve = {"0123456789ab"}}.admit(lyon, hour, {}));
  EXPECT_FALSE(HostingRules{.serve = {"girona"}}.admit(lyon, hour, {}));
  EXPECT_FALSE(HostingRules{.serve = {"aaaaaaaaaaaa"}}.admit({"0123456789abcdef", "aaaaaaaaaaaa"}, hour, {}));
  EXPECT_FALSE(HostingRules{.max_jobs = 2}.admit(lyon, hour, {.jobs = 2}));
  EXPECT_TRUE(HostingRules{.core_time = 3h}.admit(lyon, hour, {1, 2h}));
  EXPECT_FALSE(HostingRules{.core_time = 3h}.admit(lyon, hour, {1, 2.5h}));

  const HostingRules nights{.hours = model::WeeklyHours::parse("18:00-08:00 UTC")};
  const Timestamp evening = parse_timestamp("2027-01-05T19:00:00Z");
  EXPECT_TRUE(nights.open_throughout({evening, evening + 12h}));
  EXPECT_FALSE(nights.open_throughout({evening, evening + 13.5h}));
  EXPECT_FALSE(nights.open_throughout({evening - 2h, evening}));
}

TEST(HostingLimits, HoldWhenProposalsArriveTogether) {
  World world(11, {}, {.max_jobs = 2});
  add_sites(world, {{"bsd", 64}});
  for (int i = 0; i < 6; ++i) world.submit({0, "bsd", 1, 100s});
  world.run_for(50s);
  EXPECT_EQ(world.member(1).site()->hosted_jobs().present().size(), 2);
}

/// Five sites and twelve jobs, through every fault at once, and then with none.
void run_with_faults(World& world) {
  add_sites(world, {{"bsd", 2}, {"bsd", 2}, {"mac", 2}, {"mac", 2}});
  Random& random = world.random;
  world.faults = {.loss = 0.4 * random.unit(),
                  .repeat = 0.4 * random.unit(),
                  .delay = 0.3 * random.unit(),
                  .longest_delay = 200s,  // longer than a host remembers a settled agreement
                  .full_disk = 0.2 * random.unit(),
                  .crash = 0.3 * random.unit(),
                  .longest_outage = 40s,
                  .give_back = 0.2};
  for (int i = 0; i < 12; ++i) {
    const int home = random.below(5);
    const Seconds arrival = 100s * random.unit();
    const JobId id = world.submit({home, random.chance(0.5) ? "bsd" : "mac", 1, 10s}, arrival);
    if (random.chance(0.25))
      world.after(arrival + 4s * random.unit(), [&world, home, id] { world.member(home).cancel(id); });
  }
  for (int step = 0; step < 8; ++step) {
    std::vector<int> parts(5);
    for (int& part : parts) part = random.chance(0.2) ? 1 : 0;
    world.partition(parts);
    Member& victim = world.member(random.below(5));
    victim.kill();
    world.run_for(20s * random.unit());
    victim.start();
    world.run_for(20s);
  }
  world.faults = {};
  world.partition({});
  world.run_for(300s);
  // Searches that failed for long are paused for longer than this test runs.
  for (int site = 0; site < world.size(); ++site)
    world.member(site).act([](Site& it) { it.negotiator().renew(); });
  world.run_for(700s);
}

TEST(Agreements, LeaveEachJobWithExactlyOneOwnerThroughAnyFaults) {
  int delegated = 0;
  for (std::uint64_t seed = 1; seed <= 120; ++seed) {
    SCOPED_TRACE(seed);
    World world(seed, {.heartbeat = 30s, .proposal_life = 30s}, {.max_jobs = 2});
    run_with_faults(world);
    for (const Job& job : world.jobs()) {
      ASSERT_EQ(job.peak_queues, 1) << "two sites held it at once";
      ASSERT_EQ(job.queues, 0) << "a site still holds it";
      ASSERT_EQ(job.outcome, job.cancelled ? Stage::cancelled : Stage::done);
      ASSERT_LE(job.completions, 1);
      ASSERT_TRUE(job.completions == 1 || job.cancelled) << "it was lost";
      delegated += static_cast<int>(job.completions == 1 && job.ran_at != job.home);
    }
    for (int site = 0; site < world.size(); ++site)
      ASSERT_EQ(world.member(site).site()->delegations().count(), 0);
  }
  EXPECT_GT(delegated, 600);
}

}  // namespace
}  // namespace blomers::federation::simulator
