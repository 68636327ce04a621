#include "reports/counter.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace blomers {
namespace {

using enum Counter::Width;
using Rates = std::vector<std::optional<double>>;

constexpr std::uint64_t wrap_32 = std::uint64_t{1} << 32;
constexpr std::nullopt_t no_rate = std::nullopt;

/// Of readings a second apart, without the first.
Rates rates_of(const std::vector<std::uint64_t>& values, Counter::Width width = unknown,
               double ceiling = Counter::no_ceiling) {
  Counter counter;
  Rates rates;
  for (const std::uint64_t value : values)
    rates.push_back(counter.rate(value, Instant{Seconds{rates.size()}}, width, ceiling));
  EXPECT_EQ(rates.front(), no_rate);
  return {rates.begin() + 1, rates.end()};
}

TEST(Counter, FollowsAWrap) {
  EXPECT_EQ(rates_of({wrap_32 - 100, 50}), Rates{150});
  EXPECT_EQ(rates_of({UINT64_MAX - 99, 50}, bits64), Rates{150});
  EXPECT_EQ(rates_of({1'000'000'000, 3'000'000'000, 5'000'000'000 - wrap_32}, bits32), (Rates{2e9, 2e9}));
}

TEST(Counter, GivesNoRateForAReset) {
  EXPECT_EQ(rates_of({3'000'000'000, 3'000'001'000, 10, 1010}, bits32), (Rates{1000, no_rate, 1000}));
  EXPECT_EQ(rates_of({wrap_32 - 100, 50}, bits64), Rates{no_rate});
  EXPECT_EQ(rates_of({wrap_32 * 9, 50, 60}), (Rates{no_rate, 10}));
}

TEST(Counter, MakesNoSpikeOfAStepBackOrAGlitch) {
  EXPECT_EQ(rates_of({1'000'000, 999'990, 1'000'200}), (Rates{0, 100}));
  EXPECT_EQ(rates_of({1'000'000, 990'000, 990'100}), (Rates{0, 100}));
  EXPECT_EQ(rates_of({1'000'000, 0, 1'000'200}), (Rates{no_rate, 100}));
  EXPECT_EQ(rates_of({5, UINT64_MAX - 1}), Rates{no_rate});
  EXPECT_EQ(rates_of({0, 5000, 5100}, bits32, 1000), (Rates{no_rate, 100}));
}

TEST(Counter, SurvivesAClockThatStandsOrStepsBack) {
  Counter counter;
  counter.rate(0, Instant{Seconds{10}});
  EXPECT_EQ(counter.rate(10, Instant{Seconds{10}}), no_rate);
  EXPECT_EQ(counter.rate(20, Instant{Seconds{5}}), no_rate);
  EXPECT_EQ(counter.rate(30, Instant{Seconds{6}}), 10);
  counter.reset();
  EXPECT_EQ(counter.rate(40, Instant{Seconds{7}}), no_rate);
}

}  // namespace
}  // namespace blomers
