#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>

#include "planner/formats/plans/lane_packer.hpp"
#include "planner/formats/plans/ticks.hpp"

namespace blomers::formats {
namespace {

TEST(AxisStep, IsTheSmallestRoundStepThatFits) {
  constexpr double day = 86400;
  EXPECT_EQ(axis_step(0, 10), 0.001);
  EXPECT_EQ(axis_step(1.5, 10), 0.2);
  EXPECT_EQ(axis_step(150, 10), 15);
  EXPECT_EQ(axis_step(151, 10), 30);
  EXPECT_EQ(axis_step(day, 10), 3 * 3600);
  EXPECT_EQ(axis_step(6 * day, 10), day);
  EXPECT_EQ(axis_step(21 * day, 10), 5 * day);
  EXPECT_EQ(axis_step(365 * day, 10), 50 * day);
}

TEST(LanePacker, SplitsABarOverTheLowestFreeLanesAndJoinsThemAgain) {
  using Ranges = std::vector<LanePacker::Range>;
  LanePacker packer(0.5);
  EXPECT_EQ(packer.take(0, 10, 2), (Ranges{{0, 2}}));
  EXPECT_EQ(packer.take(0, 20, 1), (Ranges{{2, 3}}));
  EXPECT_EQ(packer.take(9.5, 20, 3), (Ranges{{0, 2}, {3, 4}}));
  EXPECT_EQ(packer.take(20, 30, 5), (Ranges{{0, 5}}));
}

TEST(LanePacker, NeverOverlapsBarsAndUsesTheFewestLanes) {
  EXPECT_TRUE(rc::check([] {
    LanePacker packer(0);
    std::map<std::int64_t, int> lane_ends;
    std::ptrdiff_t most_busy = 0;
    for (int bar = 0, start = 0; bar < 30; ++bar, start += *rc::gen::inRange(0, 5)) {
      const int end = start + *rc::gen::inRange(1, 20);
      int wanted = *rc::gen::inRange(1, 5);
      for (const LanePacker::Range& range : packer.take(start, end, wanted)) {
        for (std::int64_t lane = range.first; lane < range.second; ++lane, --wanted) {
          RC_ASSERT(lane_ends[lane] <= start);
          lane_ends[lane] = end;
        }
      }
      RC_ASSERT(wanted == 0);
      const auto busy = [start](const auto& lane) { return lane.second > start; };
      most_busy = std::max(most_busy, std::ranges::count_if(lane_ends, busy));
    }
    RC_ASSERT(lane_ends.rbegin()->first + 1 == most_busy);
  }));
}

}  // namespace
}  // namespace blomers::formats
