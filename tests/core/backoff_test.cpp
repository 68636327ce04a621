#include "core/backoff.hpp"

#include <gtest/gtest.h>

namespace blomers {
namespace {

TEST(Backoff, GrowsFromTheFirstDelayToTheLongest) {
  const Backoff backoff{Seconds{1}, Seconds{20}, 3};
  Seconds delay{0};
  int retry = 0;
  for (const double expected : {1, 3, 9, 20, 20}) {
    delay = backoff.after(delay);
    EXPECT_EQ(delay.count(), expected);
    EXPECT_DOUBLE_EQ(backoff.before_retry(retry++).count(), expected);
  }
  EXPECT_EQ(backoff.before_retry(1'000'000).count(), 20);
}

}  // namespace
}  // namespace blomers
