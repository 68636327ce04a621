#include <gtest/gtest.h>

#include "core/json.hpp"
#include "reports/event_detector.hpp"
#include "reports/formats/event_json.hpp"
#include "reports/series.hpp"

namespace blomers::reports {
namespace {

using namespace std::chrono_literals;

class Events : public testing::Test {
 protected:
  /// Gives a report `span` after the last, and the number of events that it raised.
  std::size_t after(Seconds span, Resource resource, Values values) {
    now += span;
    const std::vector<Event> found = detector.find({{std::move(values)}, resource, now}, std::nullopt);
    events.insert(events.end(), found.begin(), found.end());
    return found.size();
  }

  std::size_t run_for(Seconds span, const std::string& name, double cores) {
    return after(span, Resource::processes, led_by(name, cores, span));
  }

  static Processes led_by(const std::string& name, double cores, Seconds span) {
    return {50, span, cores / 4, {{.name = name, .user = "ada", .cores = cores, .memory = mebibytes(9)}}};
  }

  std::string leader_between(Timestamp from, Timestamp to) const {
    const Event* event = busiest_between(events, from, to);
    return event == nullptr ? "nobody" : event->item;
  }

  const Timestamp start = from_unix_seconds(1'800'000'000);
  Timestamp now = start;
  EventDetector detector;
  std::vector<Event> events;
};

TEST_F(Events, UptimeThatFallsIsARebootUnlessItWrapped) {
  EXPECT_EQ(after(0s, Resource::system, System{.uptime = Seconds{0x1p32 / 100 - 10}}), 0U);
  EXPECT_EQ(after(60s, Resource::system, System{.uptime = 50s}), 0U);
  ASSERT_EQ(after(60s, Resource::system, System{.uptime = 20s}), 1U);
  EXPECT_EQ(events[0].kind, EventKind::rebooted);
  EXPECT_EQ(events[0].time, now - 20s);
}

TEST_F(Events, KillsAreCountedFromTheAgentsStartOrFromAReboot) {
  EXPECT_EQ(after(0s, Resource::system, System{.oom_kills = 5}), 0U);
  ASSERT_EQ(after(30s, Resource::system, System{.oom_kills = 7}), 1U);
  EXPECT_EQ(events[0].value, 2);
  ASSERT_EQ(after(30s, Resource::system, System{.rebooted = true, .oom_kills = 1}), 2U);
  EXPECT_EQ(events[2].kind, EventKind::oom_killed);
}

TEST_F(Events, TopProcessesAreRecordedWhenTheyChangeAndEachHour) {
  EXPECT_EQ(run_for(15s, "idle", 0), 1U);
  EXPECT_EQ(run_for(15s, "solver", 3), 1U);
  EXPECT_EQ(run_for(15s, "solver", 3.2), 0U);
  EXPECT_EQ(run_for(15s, "make", 3.2), 1U);
  EXPECT_EQ(run_for(1h, "make", 3.2), 1U);
  EXPECT_EQ(run_for(15s, "idle", 0), 1U);
  EXPECT_EQ(run_for(10min, "burst", 0.1), 1U) << "a minute of one core";
}

TEST_F(Events, EndlessNewNamesMakeOneEventAMinuteAndNoSeries) {
  RowBuilder rows;
  for (int step = 0; step < 720; ++step) {
    const std::string name = std::to_string(step);
    run_for(5s, name, 2);
    ASSERT_EQ(rows.make({{led_by(name, 2, 5s)}, Resource::processes}, 5s).columns->size(), 2U);
  }
  EXPECT_NEAR(static_cast<double>(events.size()), 60 + 20, 2);
}

TEST_F(Events, APastTimeHasTheNameOfWhatRanThen) {
  run_for(10s, "idle", 0);
  run_for(10s, "solver", 3);
  for (int step = 0; step < 10; ++step) run_for(10s, "solver", 3);
  run_for(10s, "make", 1);
  const auto leader_at = [&](Seconds time) { return leader_between(start + time, start + time); };
  EXPECT_EQ(leader_at(-5s), "nobody");
  EXPECT_EQ(leader_at(5s), "idle");
  EXPECT_EQ(leader_at(15s), "solver");
  EXPECT_EQ(leader_at(115s), "solver");
  EXPECT_EQ(leader_at(125s), "make");
  EXPECT_EQ(leader_at(2h), "nobody");
  EXPECT_EQ(leader_between(start, start + 1h), "solver");
}

TEST(EventJson, IsReadBackWholeOrNotAtAll) {
  const Consumer job{"film \"é\"", "ada", "blender", 7, 2, 1, 0.5, 2, gibibytes(3), BytesPerSecond{1}, {}};
  const Event top{EventKind::top,
                  from_unix_seconds(9),
                  "n1",
                  Resource::processes,
                  job.name,
                  0.5,
                  0,
                  std::make_shared<Processes>(Processes{9, 15s, 0.5, {job}, {{.name = "ada"}}})};
  const std::string text = event_text(top);
  EXPECT_EQ(event_text(parse_event(text).value()), text);
  EXPECT_FALSE(parse_event(text.substr(1)));
  for (const Json& change :
       {Json{{"kind", "later"}}, Json{{"resource", "later"}}, Json{{"top", 1}}, Json{{"time", "9"}}}) {
    Json json = parse_json(text);
    json.update(change);
    EXPECT_FALSE(read_event(json)) << change;
  }
}

}  // namespace
}  // namespace blomers::reports
