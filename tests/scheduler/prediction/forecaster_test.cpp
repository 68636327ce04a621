#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

#include "bench/forecast/cases/series.hpp"
#include "reports/forecast/predictors.hpp"

namespace blomers::forecast {
namespace {

using namespace std::chrono_literals;
using bench::LoadKind;
using testing::AllOf;
using testing::ElementsAre;
using testing::Gt;
using testing::IsNan;
using testing::Lt;

constexpr Timestamp midnight = from_unix_seconds(1'799'020'800);

TEST(Forecaster, WeighsSamplesByTheirTimeAndLeavesGaps) {
  Forecaster forecaster(60s);
  EXPECT_FALSE(forecaster.over(midnight, midnight + 1h));
  forecaster.add(midnight, midnight + 45s, 1);
  forecaster.add(midnight + 45s, midnight + 120s, 5);
  forecaster.add(midnight + 120s, midnight + 180s, NAN);
  forecaster.add(midnight + 180s, midnight + 190s, 7);
  EXPECT_THAT(forecaster.slots(), ElementsAre(2, 5, IsNan(), 7));
  EXPECT_EQ(forecaster.known(), 180s);
}

TEST(Forecaster, FollowsAClockThatStepsEitherWay) {
  Forecaster forecaster(60s);
  forecaster.add(midnight, midnight + 4min, 1);
  forecaster.add(midnight + 1min, midnight + 2min, 2);
  EXPECT_THAT(forecaster.slots(), ElementsAre(1, 2));
  forecaster.add(midnight + 87'600h, midnight + 87'600h + 1min, 3);
  EXPECT_THAT(forecaster.slots(), ElementsAre(3));
}

TEST(Forecaster, HasAFixedSize) {
  Forecaster forecaster(1h);
  for (int hour = 0; hour < 2000; ++hour)
    forecaster.add(midnight + hour * 1h, midnight + (hour + 1) * 1h, hour);
  EXPECT_EQ(forecaster.slots().capacity(), 22 * 24);
  EXPECT_EQ(forecaster.slots().back(), 1999);
}

TEST(Forecaster, HoldsAConstantWithinANarrowInterval) {
  Forecaster forecaster;
  forecaster.add(midnight - 48h, midnight, 0.132);
  const Forecast made = forecaster.over(midnight, midnight + 1h).value();
  EXPECT_THAT(made.low, AllOf(Gt(0.1319), Lt(0.132)));
  EXPECT_THAT(made.high, AllOf(Gt(0.132), Lt(0.1321)));
}

TEST(Forecaster, KnowsTheDayFromTheNightAndTheWeekend) {
  const std::vector<Sample> samples = bench::generate_load(LoadKind::office, 11, 25);
  const Timestamp friday = samples.back().time;
  const std::vector<Forecast> hours = forecaster_of(samples, 6h).profile(friday, 1h, 96);
  EXPECT_LT(hours[3].mean, 10);
  EXPECT_GT(hours[12].mean, 45);
  EXPECT_LT(hours[24 + 12].mean, 15);
  EXPECT_GT(hours[72 + 12].mean, 45);
}

TEST(Forecaster, BeatsPersistenceWithHonestIntervals) {
  double mean_ratio = 0;
  for (const auto& [name, kind] : bench::load_kinds()) {
    const bench::ForecastScore score =
        bench::score_forecasts(bench::generate_load(kind, 101, 16), 1h, 24h, 13);
    EXPECT_LT(score.error_ratio, 1.1) << name;
    EXPECT_THAT(score.coverage, AllOf(Gt(0.85), Lt(0.96))) << name;
    mean_ratio += score.error_ratio / static_cast<double>(bench::load_kinds().size());
  }
  EXPECT_LT(mean_ratio, 0.85);
}

std::vector<float> slots_with_gaps(int count) {
  std::vector<float> slots;
  for (const int value : *rc::gen::container<std::vector<int>>(count, rc::gen::inRange(-20, 100)))
    slots.push_back(value < 0 ? NAN : static_cast<float>(value));
  return slots;
}

TEST(Predictors, NeverLookAhead) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<float> slots = slots_with_gaps(120);
    const int origin = *rc::gen::inRange(1, 120);
    const Target target{*rc::gen::inRange(0, 9), *rc::gen::inRange(1, 9)};
    const Predictions with_future = predict_all(IndexedSeries(slots, 6h), origin, target);
    const Predictions without =
        predict_all(IndexedSeries({slots.data(), static_cast<std::size_t>(origin)}, 6h), origin, target);
    for (std::size_t i = 0; i < predictor::count; ++i)
      RC_ASSERT((with_future[i] == without[i] || (std::isnan(with_future[i]) && std::isnan(without[i]))));
  }));
}

TEST(Predictors, AverageAwayTheNoiseSinceAShift) {
  std::vector<float> slots(100);
  for (std::size_t i = 0; i < slots.size(); ++i)
    slots[i] = (i < 90 ? 10.0F : 60.0F) + (i % 2 == 0 ? 2.0F : -2.0F);
  EXPECT_NEAR(predict_all(IndexedSeries(slots, 5min), 100, {0, 12})[predictor::since_shift], 60, 0.5);
}

TEST(Forecaster, GivesAnOrderedBandWithinTheRangeForAnySeries) {
  EXPECT_TRUE(rc::check([] {
    Forecaster forecaster(1h, {0, 100});
    Timestamp now = midnight;
    for (const float value : slots_with_gaps(*rc::gen::inRange(1, 200))) {
      now += 1h;
      forecaster.add(now - 1h, now, value);
    }
    for (const Forecast& made : forecaster.profile(now, *rc::gen::inRange(1, 3000) * 1min, 5))
      RC_ASSERT((0 <= made.low && made.low <= made.mean && made.mean <= made.high && made.high <= 100));
  }));
}

}  // namespace
}  // namespace blomers::forecast
