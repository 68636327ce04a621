#include <gmock/gmock.h>

#include "bench/forecast/cases/series.hpp"
#include "scheduler/nodes/snapshot.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::prediction {
namespace {

using namespace std::chrono_literals;

/// A workstation of 8 cores, of which its owner uses about 5 on weekdays from nine to five. It is a Tuesday.
class Workstation : public testing::Test {
 protected:
  Workstation() {
    for (const forecast::Sample& sample : bench::generate_load(bench::LoadKind::office, 5, 22)) {
      owner.add(sample.time - 5min, sample.time, sample.value / 100 * 8);
      tuesday = sample.time;
    }
  }

  /// In hours from Tuesday's midnight.
  double start_of(model::Task task, Seconds time_of_day, double busy_now, double ceiling = 1) {
    const Timestamp now = tuesday + time_of_day;
    owner.add(owner.end(), now, time_of_day > 9h ? busy_now : 0.2);
    const auto foreseen = std::make_shared<const CapacityForecast>(
        CapacityForecast{forecast_levels(owner, now, {.grain = 0.8})});
    const nodes::Snapshot snapshot{.nodes = {{.name = "desk",
                                              .capacity = {.total = {.cores = 8}, .busy_cores = busy_now},
                                              .forecast = foreseen}},
                                   .ceiling = ceiling};
    queue::Queue queue;
    task.name = "t";
    queue.add({1, {.name = "j", .tasks = {std::move(task)}}, now});
    const auto pool_for = [&](std::span<const model::Job> jobs) {
      return nodes::make_pool(snapshot, jobs, now);
    };
    const queue::Schedule schedule =
        queue::make_schedule(queue, pool_for, {}, now, nullptr, {.generations = 1});
    return (time_of_day + Seconds{schedule.plan.placements.at(0).start}) / 1h;
  }

  forecast::Forecaster owner{30min, {0, 8}};
  Timestamp tuesday;
};

TEST_F(Workstation, GetsAShortTaskBeforeItsOwnerComesAndALongOneAtNight) {
  EXPECT_EQ(start_of({.estimate = 1h, .cores = 6}, 6h, 0), 6);
  EXPECT_NEAR(start_of({.estimate = 8h, .cores = 6}, 6h, 0), 17.5, 1.5);
  EXPECT_EQ(start_of({.estimate = 8h, .cores = 1}, 6h, 0), 6);
}

TEST_F(Workstation, DoesNotPutOffForEverATaskThatIsLongerThanTheNight) {
  EXPECT_EQ(start_of({.estimate = 30h, .cores = 6}, 6h, 0), 6);
}

TEST_F(Workstation, KeepsWithinACeiling) {
  EXPECT_EQ(start_of({.estimate = 10min, .cores = 2}, 30min, 0, 0.5), 0.5);
  EXPECT_GT(start_of({.estimate = 10h, .cores = 2}, 1h, 0, 0.5), 16);
}

TEST(CapacityForecast, TrustsThePresentFirstAndMergesCoresWithMemory) {
  const Timestamp noon = from_unix_seconds(1'799'064'000);
  model::Node node{.total = {8, Bytes{100}}, .used_by_others = {.memory = Bytes{30}}};
  apply_forecast(node, {{{noon + 2h, 6}, {noon + 4h, 1}}, {{noon + 3h, 50}, {noon + 4h, 10}}},
                 {noon + 5min, 3.2});
  EXPECT_THAT(node.forecast, testing::ElementsAre(model::OutsideUse{noon + 30min, {3, Bytes{30}}},
                                                  model::OutsideUse{noon + 2h, {6, Bytes{50}}},
                                                  model::OutsideUse{noon + 3h, {1, Bytes{50}}}));
  EXPECT_EQ(node.used_by_others, (model::Sizes{1, Bytes{10}}));
}

TEST(CapacityForecast, LeavesOneSlowCoreOnANodeThatIsAlwaysBusy) {
  const Timestamp now = from_unix_seconds(1'799'064'000);
  const nodes::Snapshot snapshot{
      {{.capacity = {.total = {.cores = 4}, .busy_cores = 3.8},
        .forecast = std::make_shared<const CapacityForecast>(CapacityForecast{{{now + 48h, 3.9}}})}}};
  const model::Node node = nodes::make_pool(snapshot, {}, now).nodes.front();
  EXPECT_EQ(model::offered(node).cores, 1);
  EXPECT_EQ(node.speed, 0.2);
}

}  // namespace
}  // namespace blomers::prediction
