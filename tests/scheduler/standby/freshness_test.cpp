// What a standby concludes, in virtual time, from what it has heard.
#include "scheduler/standby/pairing/freshness.hpp"

#include <gtest/gtest.h>

namespace blomers::standby {
namespace {

using enum Freshness::Verdict;

class Hearing : public testing::Test {
 protected:
  Hearing() {
    hear(false);
    hear(true);
  }
  void run_for(double seconds) {
    for (int i = 0; i < seconds * 10; ++i) {
      clock.advance(Seconds{0.1});
      freshness.tick();
    }
  }
  void hear(bool says_in_step) {
    run_for(0.4);
    freshness.answering(says_in_step);
  }

  ManualClock clock;
  Freshness freshness{clock, false};
};

TEST_F(Hearing, ItIsInStepUntilItIsToldOtherwise) {
  EXPECT_EQ(freshness.verdict(), in_step);
  hear(false);
  EXPECT_EQ(freshness.verdict(), behind);
}

TEST_F(Hearing, APrimaryThatDiedInStepCanHaveAcceptedNothingSince) {
  freshness.refused();
  run_for(60);
  freshness.refused();
  EXPECT_EQ(freshness.verdict(), in_step);
  freshness.primary_alive();
  EXPECT_EQ(freshness.verdict(), doubtful);
}

TEST_F(Hearing, ASilentPrimaryMayHaveGoneOnAlone) {
  run_for(2);
  EXPECT_EQ(freshness.verdict(), in_step);
  run_for(1.1);
  EXPECT_EQ(freshness.verdict(), silent);
  EXPECT_FALSE(freshness.hears_primary());
  freshness.refused();
  EXPECT_EQ(freshness.verdict(), doubtful);
}

TEST_F(Hearing, AMessageThatLayUnreadDuringAPauseProvesNothing) {
  clock.advance(Seconds{10});
  EXPECT_EQ(freshness.verdict(), doubtful);
  freshness.answering(true);
  freshness.refused();
  EXPECT_EQ(freshness.verdict(), doubtful);
  hear(true);
  EXPECT_EQ(freshness.verdict(), in_step);
}

TEST_F(Hearing, AStandbyThatWasRestartedKnowsNothingOfTheTimeBetween) {
  Freshness restarted(clock, true);
  restarted.refused();
  EXPECT_EQ(restarted.verdict(), doubtful);
}

}  // namespace
}  // namespace blomers::standby
