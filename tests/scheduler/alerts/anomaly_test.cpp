#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "tests/scheduler/alerts/site.hpp"

namespace blomers::alerts {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A server whose CPU and memory follow the day together, from 20 to 80%.
struct Server : Site {
  Server() { interval = 5min; }

  double demand() const {
    return 0.5 + 0.3 * std::sin(2 * std::numbers::pi * (clock.monotonic().time_since_epoch() / 24h));
  }
  void show(double cpu, double memory) {
    nodes[0].report(Resource::cpu, {{"used", cpu + 0.04 * random.unit()}});
    nodes[0].set_memory(memory + 0.04 * random.unit());
  }
  std::vector<std::string> behave(Seconds span) {
    return pass(span, [this] { show(demand(), demand()); });
  }

  Random random{1};
};

TEST(OnlineGaussian, GivesTheMahalanobisDistance) {
  OnlineGaussian normal({0, 0}, 1000);
  // The variance is 4 along the diagonal, and 1 across it.
  for (const std::vector<double>& sample : {std::vector{2.0, 2.0}, {-2, -2}, {1, -1}, {-1, 1}})
    normal.learn(sample);
  EXPECT_NEAR(normal.distance(std::vector{3.0, 3.0}), std::sqrt(18.0 / 4), 1e-9);
  EXPECT_NEAR(normal.distance(std::vector{3.0, -3.0}), std::sqrt(18.0), 1e-9);
}

TEST(Anomalies, UsualValuesThatDoNotGoTogetherAreOne) {
  Server server;
  EXPECT_THAT(server.behave(7 * 24h + 6h), IsEmpty());
  EXPECT_THAT(server.pass(30min, [&] { server.show(0.8, 0.4); }),
              ElementsAre(HasSubstr("n1 behaves unusually")));
  EXPECT_THAT(server.behave(24h), ElementsAre(HasSubstr("1 resolved")));
}

TEST(Anomalies, WhatWasLearnedOutlastsARestart) {
  Server server;
  const std::string id = server.nodes[0].id;
  server.behave(3 * 24h + 6h);
  EXPECT_THAT(server.evaluator->take_learners(9), ElementsAre(id));
  const std::vector<double> state = server.evaluator->detector(id).state();
  server.restart();
  ASSERT_TRUE(server.evaluator->detector(id).restore(state));
  EXPECT_EQ(server.evaluator->detector(id).state(), state);
  EXPECT_THAT(server.behave(30min), IsEmpty());
  EXPECT_THAT(server.pass(30min, [&] { server.show(0.8, 0.4); }),
              ElementsAre(HasSubstr("behaves unusually")));

  for (std::size_t size = 0; size < state.size(); ++size)
    EXPECT_FALSE(AnomalyDetector().restore(std::span(state).first(size))) << size;
}

TEST(Anomalies, TimeInWhichANodeIsNotJudgedDoesNotResolveOne) {
  Server server;
  server.pass(2 * 24h, [&] { server.show(0.1, 0.3); });
  ASSERT_EQ(server.pass(15min, [&] { server.show(0.9, 0.3); }).size(), 1U);
  server.nodes[0].runs_our_tasks = true;
  EXPECT_THAT(server.pass(20h), IsEmpty());
  EXPECT_THAT(server.pass(5h), ElementsAre(HasSubstr("1 closed")));
}

TEST(Anomalies, OurOwnTasksAreNone) {
  Server server;
  server.behave(3 * 24h);
  server.nodes[0].runs_our_tasks = true;
  EXPECT_THAT(server.pass(24h, [&] { server.show(0.95, 0.1); }), IsEmpty());
  server.nodes[0].runs_our_tasks = false;
  EXPECT_THAT(server.behave(6h), IsEmpty());
}

TEST(Anomalies, ALastingChangeBecomesNormal) {
  Server server;
  server.pass(3 * 24h, [&] { server.show(0.1, 0.3); });
  EXPECT_THAT(server.pass(3 * 24h, [&] { server.show(0.6, 0.3); }),
              ElementsAre(HasSubstr("most of all in CPU use"), HasSubstr("resolved")));
}

}  // namespace
}  // namespace blomers::alerts
