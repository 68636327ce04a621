#include "db/history/history.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "core/random.hpp"
#include "tests/support/folder.hpp"

namespace blomers::history {
namespace {

using namespace std::chrono_literals;
using reports::Unit;
using testing::HasSubstr;

constexpr Seconds day = 24h;

reports::Columns columns_of(std::vector<reports::Series> series) {
  return std::make_shared<const std::vector<reports::Series>>(std::move(series));
}

/// No file of this process can grow while it lives, as on a full disk.
class FullDisk {
 public:
  FullDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &limit_);
    const rlimit none{0, limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &none);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &limit_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit limit_{};
};

class HistoryTest : public testing::Test {
 protected:
  HistoryTest() { restart(); }

  void restart() { history.emplace(file, clock); }

  void sample(std::vector<double> values, Seconds interval) {
    clock.advance(interval);
    history->recorder().record("n", reports::Resource::cpu,
                               {clock.utc(), interval, columns, std::move(values)});
  }

  void hold(double value, Seconds span, Seconds interval = 10s) {
    for (Seconds done{}; done < span; done += interval) sample({value}, interval);
  }

  QueryResult ask(Timestamp from, std::optional<Seconds> resolution, const std::string& name = "cpu.used") {
    return history->query({"n", {name}, from, clock.utc(), resolution});
  }

  /// Everything since the start, as one aggregate.
  Aggregate total(Seconds resolution, const std::string& name = "cpu.used") {
    Aggregate sum;
    const QueryResult answer = ask(start, resolution, name);
    for (const Point& point : answer.curves[0].points) sum.add(point.aggregate);
    return sum;
  }

  test::ScratchFolder folder;
  std::filesystem::path file = folder / "history.db";
  ManualClock clock;
  Timestamp start = clock.utc();
  reports::Columns columns = columns_of({{"cpu.used", Unit::share}});
  std::optional<History> history;
};

TEST(Cells, SurviveARoundTrip) {
  EXPECT_TRUE(rc::check([](std::vector<std::array<Cell, 4>> rows) {
    std::string bytes;
    std::vector<Cell> previous;
    for (auto& row : rows) {
      for (Cell& cell : row) cell = cell % 3 == 0 ? empty_cell : cell % 3 == 1 ? 7 : cell / 8;
      pack_row(row, previous, bytes);
    }
    std::string_view rest = bytes;
    std::array read{empty_cell, empty_cell, empty_cell, empty_cell};
    for (const auto& row : rows) RC_ASSERT(unpack_row(rest, read) && read == row);
    RC_ASSERT(!unpack_row(rest, read));
  }));
}

TEST_F(HistoryTest, EveryTierAgreesWhetherSavedOrNot) {
  hold(0.1, 2h, 120s);
  history->save({});
  hold(0.9, 30s, 1s);
  sample({std::nan("")}, 50s);
  hold(0.2, 1h);
  for (const bool after_restart : {false, true}) {
    for (const Seconds resolution : {5s, 60s, 600s, 3600s}) {
      SCOPED_TRACE(testing::Message() << after_restart << ' ' << resolution.count());
      EXPECT_EQ(ask(start, resolution).resolution, resolution);
      const Aggregate sum = total(resolution);
      EXPECT_EQ(sum.count, 60 + 30 + 360);
      EXPECT_NEAR(sum.mean, (0.1 * 7200 + 0.9 * 30 + 0.2 * 3600) / 10'830, 0.0001);
      EXPECT_EQ(sum.minimum, 0.1);
      EXPECT_EQ(sum.maximum, 0.9);
    }
    history->save({});
    restart();
  }
}

TEST_F(HistoryTest, KeepsPlainNumbersOfAnySizeToNineDigits) {
  columns = columns_of({{"cpu.used", Unit::number}});
  const std::vector<double> values{0, -12.3, 1e-12, 999'999'999.9, 1000, 4.25e30};
  for (const double value : values) sample({value}, 1s);
  const auto points = ask(start, 1s).curves[0].points;
  ASSERT_EQ(points.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_NEAR(points[i].aggregate.mean, values[i], std::abs(values[i]) * 1e-8);
}

TEST_F(HistoryTest, KeepsFourDigitsOfARate) {
  columns = columns_of({{"cpu.used", Unit::bytes_per_second}});
  for (const double value : {0.0, 9999.0, 10'004.0, 99'996.0, 1.23449e10}) sample({value}, 1s);
  std::vector<double> kept;
  const QueryResult answer = ask(start, 1s);
  for (const Point& point : answer.curves[0].points) kept.push_back(point.aggregate.mean);
  EXPECT_THAT(kept, testing::ElementsAre(0, 9999, 10'000, 100'000, 1.234e10));
}

TEST_F(HistoryTest, ASuspendIsAGapAndSlowPollingIsNot) {
  hold(0.5, 1h, 120s);
  clock.step(2h);
  hold(0.5, 1h, 120s);
  for (const Seconds resolution : {10s, 60s, 600s, 3600s}) {
    const auto points = ask(start, resolution).curves[0].points;
    ASSERT_EQ(std::ranges::count(points, true, &Point::gap), 1) << resolution.count();
    EXPECT_GE(std::ranges::find(points, true, &Point::gap)->time, start + 3h);
  }
}

TEST_F(HistoryTest, AClockSetBackLosesNothing) {
  hold(0.2, 1h);
  clock.step(-30min);
  hold(0.4, 1h);
  history->save({});
  restart();
  for (const Seconds resolution : {1s, 3600s}) {
    EXPECT_EQ(total(resolution).count, 720);
    EXPECT_NEAR(total(resolution).mean, 0.3, 0.0001);
  }
}

TEST_F(HistoryTest, AClockThatJumpsAheadDoesNotExpireEverything) {
  hold(0.2, 1h);
  history->save({});
  clock.step(10 * 365 * day);
  hold(0.2, 40min);
  history->save({});
  clock.step(-10 * 365 * day);
  restart();
  EXPECT_EQ(total(3600s).count, 360);
}

TEST_F(HistoryTest, OldSamplesAgeIntoCoarserTiersAndThenGo) {
  Random random(1);
  const Retention retention{.keep = 100 * day};
  for (int days = 0; days < 130; days += 2) {
    for (int i = 0; i < 288; ++i) sample({days == 50 && i == 7 ? 1 : random.unit() / 2}, 600s);
    history->save(retention);
  }
  EXPECT_EQ(ask(clock.utc() - 1h, 5s).resolution, 5s);
  const auto resolution_around = [&](Seconds ago) {
    return history->query({"n", {"cpu.used"}, clock.utc() - ago, clock.utc() - ago + 1h, 1s}).resolution;
  };
  EXPECT_EQ(resolution_around(5 * day), 60s);
  EXPECT_EQ(resolution_around(30 * day), 600s);
  EXPECT_EQ(resolution_around(90 * day), 3600s);
  EXPECT_EQ(total(day).maximum, 1);
  const auto points = ask(start, std::nullopt).curves[0].points;
  EXPECT_LE(points.size(), 500U);
  EXPECT_GT(points.front().time, start + 20 * day);
  EXPECT_LT(points.front().time, start + 31 * day);
}

TEST_F(HistoryTest, StaysUnderItsSizeCap) {
  std::vector<reports::Series> series;
  series.reserve(100);
  for (int i = 0; i < 100; ++i) series.push_back({"cpu.used:" + std::to_string(i), Unit::share});
  columns = columns_of(series);
  Random random(2);
  const Retention retention{.size = kibibytes(300)};
  for (int round = 0; round < 20; ++round) {
    for (int i = 0; i < 150; ++i) {
      std::vector<double> values(series.size());
      std::ranges::generate(values, [&] { return random.unit(); });
      sample(values, 2s);
    }
    history->save(retention);
    EXPECT_LE(std::filesystem::file_size(file), static_cast<std::uintmax_t>(retention.size.count));
  }
  EXPECT_EQ(ask(start, 2s, "cpu.used:7").resolution, 60s);
  EXPECT_EQ(total(2s, "cpu.used:7").count, 3000);
}

TEST_F(HistoryTest, ASeriesAndItsEventsOutliveTheItem) {
  hold(0.5, 1min);
  columns = columns_of({{"cpu.other", Unit::share}});
  history->recorder().record("n", {.kind = reports::EventKind::gone, .time = clock.utc(), .item = "'); --"});
  hold(0.1, 1min);
  history->save({});
  restart();
  EXPECT_EQ(history->series("n").size(), 2U);
  EXPECT_TRUE(history->series("another node").empty());
  EXPECT_EQ(total(1s).count, 6);
  EXPECT_FALSE(ask(start, 1s, "nonsense").curves[0].unit);
  EXPECT_EQ(history->events("n", start, clock.utc()).at(0).item, "'); --");
  EXPECT_TRUE(history->events("n", clock.utc(), clock.utc()).empty());
}

TEST_F(HistoryTest, TopEventsAreThinnedToPeaksAndNeverPushOutOthers) {
  using reports::EventKind;
  const auto record_top = [&](Seconds time, const std::string& name, double used, Bytes memory) {
    const reports::Processes top{.items = {{.name = name, .memory = memory}}};
    history->recorder().record("n", {EventKind::top, start + time, "", reports::Resource::processes, name,
                                     used, 0, std::make_shared<reports::Processes>(top)});
  };
  const auto tops = [&] {
    std::vector<std::string> names;
    for (const reports::Event& event :
         history->events("n", start - 30 * day, start + day, reports::EventChoice::top))
      names.push_back(event.top->items.at(0).name);
    return names;
  };
  history->recorder().record("n", {.kind = EventKind::rebooted, .time = start - 9 * day});
  record_top(-8 * day + 1min, "small", 0.1, mebibytes(1));
  record_top(-8 * day + 2min, "fast", 0.9, mebibytes(1));
  record_top(-8 * day + 3min, "large", 0.1, gibibytes(1));
  record_top(-2min, "recent", 0.1, mebibytes(1));
  record_top(-1min, "latest", 0.2, mebibytes(2));
  EXPECT_EQ(tops().size(), 5U);
  history->save({});
  EXPECT_THAT(tops(), testing::ElementsAre("fast", "large", "recent", "latest"));

  for (int number = 0; number < 1200; ++number) record_top(Seconds{number}, "many", 0.5, mebibytes(1));
  clock.advance(1h);
  history->save({.size = Bytes{1'000'000}});
  EXPECT_EQ(tops().size(), 250U);
  EXPECT_EQ(history->events("n", start - 30 * day, start + day).size(), 1U);
}

TEST_F(HistoryTest, AFullDiskIsServedFromMemoryAndWrittenLater) {
  hold(0.5, 1h);
  history->save({});
  hold(0.5, 4h);
  std::int64_t served = 0;
  {
    const FullDisk full;
    history->save({});
    served = total(10s).count;
  }
  EXPECT_NE(history->health().error, "");
  EXPECT_EQ(served, 1800);
  history->save({});
  EXPECT_EQ(history->health().error, "");
  restart();
  EXPECT_EQ(total(10s).count, 1800);
}

TEST(Recorder, GivesUpRawSamplesFirstWhenItCannotSave) {
  Recorder recorder(1, kibibytes(16));
  const auto columns = columns_of({{"cpu.used", Unit::share}});
  Random random(3);
  for (int second = 1; second <= 20'000; ++second) {
    recorder.record("n", reports::Resource::cpu, {from_unix_seconds(second), 1s, columns, {random.unit()}});
  }
  std::size_t held = 0;
  for (const Block& block : recorder.unsaved("n").blocks) held += block.bytes.size();
  EXPECT_LT(held, 24'000U);
  EXPECT_GT(recorder.lost_until(0), from_unix_seconds(10'000));
  EXPECT_EQ(recorder.lost_until(1), Timestamp{});
}

TEST_F(HistoryTest, ADamagedStoreIsSetAsideWhole) {
  for (const std::streamoff offset : {0, 3 * 4096}) {
    hold(0.5, 1h);
    history->save({});
    history.reset();
    const std::string scribble(8192, static_cast<char>('x' + offset % 7));
    std::fstream(file, std::ios::in | std::ios::out).seekp(offset) << scribble;
    const std::string damaged = folder.read("history.db");
    restart();
    hold(0.5, 1min);
    history->save({});
    EXPECT_EQ(history->health().error, "");
    EXPECT_EQ(total(10s).count, 6);
    const auto is_the_damaged_one = [&](const auto& entry) {
      return folder.read(entry.path().filename().string()) == damaged;
    };
    EXPECT_TRUE(std::ranges::any_of(std::filesystem::directory_iterator(folder.path()), is_the_damaged_one));
  }
}

TEST_F(HistoryTest, ANewerStoreIsLeftAlone) {
  history->save({});
  history.reset();
  constexpr std::streamoff user_version = 63;
  std::fstream(file, std::ios::in | std::ios::out).seekp(user_version) << '\x09';
  const std::string newer = folder.read("history.db");
  restart();
  hold(0.5, 1min);
  history->save({});
  EXPECT_THAT(history->health().error, HasSubstr("newer"));
  EXPECT_EQ(total(10s).count, 6);
  EXPECT_EQ(folder.read("history.db"), newer);
}

}  // namespace
}  // namespace blomers::history
