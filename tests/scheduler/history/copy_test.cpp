// The scheduler's copy, against an agent's own history of the same samples.
#include <gmock/gmock.h>

#include <future>

#include "core/json.hpp"
#include "core/random.hpp"
#include "db/history/answers/answers.hpp"
#include "scheduler/history/hole_filling.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/small_disk.hpp"

namespace blomers::service {
namespace {

using namespace std::chrono_literals;
using history::Hole;
using reports::Resource;
using reports::Unit;

constexpr Seconds one_day = 24h;

class HistoryCopyTest : public testing::Test {
 protected:
  HistoryCopyTest() { use_columns(2); }

  void use_columns(int count) {
    std::vector<reports::Series> series{{"cpu.used", Unit::share}, {"cpu.interval", Unit::seconds}};
    for (int i = 2; i < count; ++i) series.push_back({"cpu.used:" + std::to_string(i), Unit::share});
    columns = std::make_shared<const std::vector<reports::Series>>(std::move(series));
  }

  /// The agent takes a sample, which reaches the copy if it `is_heard`.
  void sample(Seconds interval, bool is_heard) {
    clock.advance(interval);
    reports::Row row{clock.utc(), interval, columns};
    for (std::size_t i = 0; i < columns->size(); ++i) row.values.push_back(random.unit());
    agent.recorder().record("n", Resource::cpu, row);
    if (!is_heard) return;
    if (!unwritten) unwritten.emplace(history::Block{0, "n", Resource::cpu, 0, columns});
    history::Period period;
    period.add(row);
    unwritten->append(period);
  }

  void run_for(Seconds span, Seconds interval, bool is_heard) {
    for (Seconds done{}; done < span; done += interval) sample(interval, is_heard);
    write();
  }

  void write() {
    if (unwritten) batch.samples.push_back(std::exchange(unwritten, std::nullopt)->block());
    copy.update(retention, [&](history::Store& store) {
      store.transaction([&] {
        for (const history::Block& block : batch.samples)
          history::CopyStore(store).add_samples(block, clock.utc());
        for (const history::NodeEvent& event : batch.events) history::CopyStore(store).add_event(event);
      });
    });
    batch = {};
    ASSERT_EQ(copy.health().error, "");
  }

  /// Gives the number of calls that it took.
  int fill(Hole::Kind kind, Timestamp from, Timestamp to) {
    agent.save({});
    HoleFilling filling({1, "n", kind, Resource::cpu, from, to});
    int calls = 0;
    for (; !filling.hole().is_empty() && calls < 1000; ++calls) {
      const history::Method& method =
          *std::ranges::find(history::methods(), filling.method(), &history::Method::name);
      const Json params = filling.next_request(columns, 10s, clock.utc());
      const Json answer = parse_json(method.prepare(params, {"n", "n"}, clock.utc())(agent));
      largest_answer = std::max(largest_answer, filling.take(answer, batch));
    }
    write();
    return calls;
  }

  std::vector<history::Point> points(history::History& of, Timestamp from, Seconds resolution,
                                     const std::string& name = "cpu.used") {
    return of.query({"n", {name}, from, clock.utc(), resolution}).curves.at(0).points;
  }

  void expect_same(Timestamp from, Seconds resolution, double tolerance,
                   const std::string& name = "cpu.used") {
    const std::vector<history::Point> wanted = points(agent, from, resolution, name);
    const std::vector<history::Point> got = points(copy, from, resolution, name);
    ASSERT_FALSE(wanted.empty());
    ASSERT_EQ(got.size(), wanted.size());
    for (std::size_t i = 0; i < got.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "point " << i << " by " << resolution.count() << " s");
      ASSERT_EQ(got[i].time, wanted[i].time);
      ASSERT_EQ(got[i].gap, wanted[i].gap);
      ASSERT_EQ(got[i].aggregate.count, wanted[i].aggregate.count);
      ASSERT_NEAR(got[i].aggregate.mean, wanted[i].aggregate.mean, tolerance);
      ASSERT_NEAR(got[i].aggregate.minimum, wanted[i].aggregate.minimum, 1e-4);
      ASSERT_NEAR(got[i].aggregate.maximum, wanted[i].aggregate.maximum, 1e-4);
    }
  }

  test::ScratchFolder folder;
  ManualClock clock{from_unix_seconds(1'800'000'000.5)};
  Timestamp start = clock.utc();
  Random random{1};
  reports::Columns columns;
  history::Retention retention;
  history::History agent{folder / "agent.db", clock};
  history::History copy{folder / "copy.db", clock, history::StoreKind::copy};
  std::optional<history::BlockWriter> unwritten;
  CopyBatch batch;
  std::size_t largest_answer = 0;
};

TEST_F(HistoryCopyTest, GivesTheAgentsPointsInEveryTierHoweverTheSamplesWereBatched) {
  for (int i = 0; i < 3000; ++i) {
    sample(Seconds{1 + random.below(9)}, true);
    if (random.below(40) == 0) write();
    if (i == 1000) clock.advance(20min);
    if (i == 2000) {
      write();
      use_columns(3);
    }
  }
  write();
  for (const Seconds resolution : {Seconds{2}, Seconds{60}, Seconds{600}, Seconds{3600}})
    expect_same(start, resolution, 5e-4);
}

TEST_F(HistoryCopyTest, ASampleThatIsSentAgainAfterARestartCountsOnce) {
  sample(5s, true);
  const history::BlockWriter again = *unwritten;
  write();
  unwritten = again;
  run_for(1min, 5s, true);
  expect_same(start, 60s, 5e-4);
}

TEST_F(HistoryCopyTest, AShortHoleIsFilledSampleBySampleAndKeepsTheAgentsOwnGap) {
  run_for(1min, 2s, true);
  const Timestamp cut = clock.utc();
  run_for(2min, 2s, false);
  clock.advance(1min);
  run_for(2min, 2s, false);
  const Timestamp healed = clock.utc() + 2s;
  run_for(20s, 2s, true);
  EXPECT_EQ(fill(Hole::Kind::samples, cut, healed), 1);
  expect_same(start, 1s, 1e-4);
  EXPECT_EQ(std::ranges::count(points(copy, start, 1s), true, &history::Point::gap), 1);
  expect_same(start, 60s, 0.02);
}

TEST_F(HistoryCopyTest, ANewNodesPastIsFetchedInSmallAnswersAndMoreCoarselyTheOlderItIs) {
  run_for(20 * one_day, 2min, false);
  clock.advance(1s);
  fill(Hole::Kind::samples, clock.utc() - 366 * one_day, clock.utc());
  EXPECT_LT(largest_answer, 2500U);
  expect_same(start, 3600s, 0.02);
  expect_same(history::period_start(clock.utc() - 2 * one_day, 600s), 600s, 0.15);
  EXPECT_GE(copy.query({"n", {"cpu.used"}, start, start + 1h, 10s}).resolution, 10min);
}

TEST_F(HistoryCopyTest, AFreshAgentsEmptyYearCostsFewCalls) {
  run_for(1min, 5s, false);
  clock.advance(1s);
  EXPECT_LE(fill(Hole::Kind::samples, clock.utc() - 366 * one_day, clock.utc()), 5);
  expect_same(start, 1s, 1e-4);
}

TEST_F(HistoryCopyTest, MoreSeriesThanOneCallTakesAreAllFetched) {
  use_columns(100);
  run_for(2min, 5s, false);
  clock.advance(1s);
  fill(Hole::Kind::samples, start, clock.utc());
  for (const char* name : {"cpu.used", "cpu.used:63", "cpu.used:64", "cpu.used:99"})
    expect_same(start, 1s, 1e-4, name);
}

TEST_F(HistoryCopyTest, EventsAreFetchedPastTheLimitOfOneAnswerInOrderAndOnce) {
  for (int i = 0; i < 2500; ++i) {
    clock.advance(1s);
    const reports::Event event{reports::EventKind::gone, clock.utc(), "n", Resource::network,
                               std::to_string(i)};
    agent.recorder().record("n", event);
    if (i > 2490) batch.events.push_back({"n", event});
  }
  EXPECT_LT(fill(Hole::Kind::events, start - 366 * one_day, clock.utc()), 20);
  for (const Seconds until : {Seconds{900}, Seconds{1800}, Seconds{2500}}) {
    const auto items = [&](history::History& of) {
      std::vector<std::string> names;
      for (const reports::Event& event : of.events("n", start, start + until)) names.push_back(event.item);
      return names;
    };
    EXPECT_EQ(items(copy), items(agent));
  }
}

TEST_F(HistoryCopyTest, AnAnswerThatMakesNoSenseStoresNothingAndStillNarrowsTheHole) {
  for (
      const char* text :
      {"null", R"({"series": 5, "events": "x"})",
       R"({"resolution": -1, "series": [{"name": "cpu.used", "points": [1]}]})",
       R"({"resolution": 1e300, "series": [{"name": "cpu.used", "points": [{"time": 1e300, "mean": 1}]}]})"}) {
    for (const Hole::Kind kind : {Hole::Kind::samples, Hole::Kind::events}) {
      HoleFilling filling({1, "n", kind, Resource::cpu, start - 1min, start});
      filling.next_request(columns, 5s, start);
      filling.take(parse_json(text), batch);
      EXPECT_TRUE(filling.hole().is_empty()) << text;
    }
  }
  EXPECT_TRUE(batch.samples.empty() && batch.events.empty());
}

TEST_F(HistoryCopyTest, StaysUnderItsSizeCapAndKeepsTheLatestSamples) {
  retention.size = Bytes{1'000'000};
  use_columns(60);
  for (int turn = 0; turn < 40; ++turn) {
    run_for(5min, 1s, true);
    ASSERT_LE(copy.health().size, retention.size);
  }
  EXPECT_GT(copy.health().size, Bytes{500'000});
  expect_same(clock.utc() - 10min, 1s, 1e-4);
  expect_same(start, 3600s, 5e-4);
}

/// Waits until all that was handed over is written, or has failed.
std::size_t stored_points(CopyWorker& worker, Timestamp now) {
  std::promise<std::size_t> count;
  EXPECT_TRUE(worker.submit_query([&](history::History& history) {
    count.set_value(history.query({"n", {"cpu.used"}, now - 1h, now, 1s}).curves.at(0).points.size());
  }));
  return count.get_future().get();
}

TEST_F(HistoryCopyTest, WhatAFullDiskRefusesIsWrittenLaterAndHolesOutliveARestart) {
  const test::SmallDisk disk;
  std::vector<Hole> holes;
  const auto keep = [&](std::vector<Hole> found) { holes = std::move(found); };
  const auto next_batch = [&] {
    sample(5s, true);
    return CopyBatch{.samples = {std::exchange(unwritten, std::nullopt)->block()}};
  };
  std::optional<CopyWorker> worker(std::in_place, disk.path() / "history.db", clock, keep);
  worker->write(next_batch());
  ASSERT_EQ(stored_points(*worker, clock.utc()), 1U);
  disk.fill();
  worker->write(next_batch());
  EXPECT_EQ(stored_points(*worker, clock.utc()), 1U);
  EXPECT_NE(worker->health().error, "");
  disk.empty();
  EXPECT_EQ(stored_points(*worker, clock.utc()), 2U);
  EXPECT_EQ(worker->health().error, "");

  worker->write({.new_holes = {{.node = "n", .to = clock.utc() + 1min}}});
  worker.reset();
  holes.clear();
  worker.emplace(disk.path() / "history.db", clock, keep);
  worker->write({});
  stored_points(*worker, clock.utc());
  ASSERT_EQ(holes.size(), 1U);
  EXPECT_EQ(holes[0].from, clock.utc());
}

}  // namespace
}  // namespace blomers::service
