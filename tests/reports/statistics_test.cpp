#include "reports/statistics.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "reports/event_detector.hpp"

namespace blomers::reports {
namespace {

using testing::ElementsAre;

Report mounts(const std::vector<std::pair<std::string, int>>& percent_used) {
  Storage storage;
  for (const auto& [name, used] : percent_used) {
    storage.file_systems.push_back({.name = name, .total = Bytes{100}, .available = Bytes{100 - used}});
  }
  return {{storage}, Resource::storage, from_unix_seconds(1000), Seconds{5}};
}

std::vector<std::string> column_names(const Row& row) {
  std::vector<std::string> names;
  for (const Series& series : *row.columns) names.push_back(series.name);
  return names;
}

TEST(Summary, WeighsSamplesByTheirTime) {
  // Four quick samples of a burst, then one long quiet one. By count the mean would be 0.8.
  std::vector<WeightedValue> values(4, {1, Seconds{1}});
  values.push_back({0, Seconds{96}});
  const Summary summary = *summarise(values);
  EXPECT_EQ(summary.count, 5U);
  EXPECT_DOUBLE_EQ(summary.mean, 0.04);
  EXPECT_DOUBLE_EQ(summary.deviation, std::sqrt(0.04 * 0.96));
  EXPECT_EQ(summary.maximum, 1);
  EXPECT_EQ(summary.p95, 0);
}

TEST(Summary, PercentileOfEqualWeightsIsTheNearestRank) {
  std::vector<WeightedValue> values;
  for (int value = 100; value >= 1; --value) values.push_back({static_cast<double>(value), Seconds{0.1}});
  EXPECT_EQ(summarise(values)->p95, 95);
  EXPECT_FALSE(summarise({}));
}

TEST(RecentWindow, CountsOnlyThePartOfASampleThatIsInside) {
  RecentWindow window;
  for (const double value : {0.9, 1.0, 0.0, 0.0}) window.add({value, Seconds{120}});
  EXPECT_EQ(window.summary()->covered, Seconds{300});
  EXPECT_DOUBLE_EQ(window.summary()->mean, 60.0 / 300);
}

TEST(RowBuilder, GivesColumnsOnlyToMeasuredSeriesAndKeepsThemWhileItemsStay) {
  RowBuilder maker;
  const Row first = maker.make(mounts({{"/my: disk", 40}}), Seconds{5});
  EXPECT_THAT(column_names(first),
              ElementsAre("storage.interval", "storage.total_bytes:/my: disk",
                          "storage.available_bytes:/my: disk", "storage.used:/my: disk"));
  EXPECT_THAT(first.values, ElementsAre(5, 100, 60, 0.4));
  EXPECT_EQ(split_series_name(first.columns->back().name).item, "/my: disk");

  Report stale = mounts({{"/my: disk", 40}});
  std::get<Storage>(stale.values).file_systems[0].status = Status::stale;
  const Row second = maker.make(stale, Seconds{5});
  EXPECT_EQ(second.columns, first.columns);
  EXPECT_TRUE(std::isnan(second.values.back()));

  EXPECT_THAT(column_names(maker.make(mounts({}), Seconds{5})), ElementsAre("storage.interval"));
}

TEST(SampleRun, FollowsASeriesThroughAChangeOfColumns) {
  RowBuilder maker;
  SampleRun run;
  run.add(maker.make(mounts({{"/b", 10}}), Seconds{30}));
  run.add(maker.make(mounts({{"/a", 99}, {"/b", 50}}), Seconds{10}));
  std::map<std::string, Summary> found;
  for (const auto& entry : run.report(Resource::storage).entries) found[entry.series.name] = entry.summary;
  EXPECT_DOUBLE_EQ(found.at("storage.used:/b").mean, 0.2);
  EXPECT_EQ(found.at("storage.used:/a").count, 1U);
}

TEST(EventDetector, ReportsNewItemsAndCrossingsOnce) {
  EventDetector finder;
  const auto after = [&](const Report& report) {
    std::string story;
    for (const Event& event : finder.find(report, 0.9))
      story += std::string(name_of(event.kind)) + event.item + ' ';
    return story;
  };
  EXPECT_EQ(after(mounts({{"/a", 50}, {"/b", 95}})), "exceeded/b ");
  EXPECT_EQ(after(mounts({{"/b", 89}, {"/a", 50}})), "");
  EXPECT_EQ(after({{.status = Status::failed}}), "");
  EXPECT_EQ(after(mounts({{"/b", 91}, {"/c", 90}})), "gone/a appeared/c exceeded/c ");
  EXPECT_EQ(after(mounts({{"/b", 80}})), "gone/c recovered/b ");
}

}  // namespace
}  // namespace blomers::reports
