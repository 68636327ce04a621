#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

#include "gui/model/measures.hpp"
#include "gui/model/ticks.hpp"

namespace blomers::gui {
namespace {

std::string labels_of(const std::vector<Tick>& ticks) {
  QStringList labels;
  for (const Tick& tick : ticks) labels << tick.label;
  return labels.join('|').toStdString();
}

TEST(Ticks, AreRoundInTheirUnit) {
  EXPECT_EQ(labels_of(value_ticks({0, 1}, Unit::share, 4)), "0%|25%|50%|75%|100%");
  EXPECT_EQ(labels_of(value_ticks({0, 5e9}, Unit::bytes, 3)), "0 B|2 GiB|4 GiB|6 GiB");
  EXPECT_EQ(labels_of(value_ticks({700, 1500}, Unit::seconds, 2)), "10m|20m|30m");
  EXPECT_GE(value_ticks({0, 0}, Unit::bytes_per_second, 4).size(), 2);
}

TEST(Ticks, OfTimeAreFewOrderedAndWithinAnySpan) {
  EXPECT_TRUE(rc::check([] {
    const double from = *rc::gen::inRange(0, 2'000'000'000);
    const Span span{from, from + std::pow(1.3, *rc::gen::resize(100, rc::gen::inRange(6, 77)))};
    const std::vector<Tick> ticks = time_ticks(span, 10);
    RC_ASSERT(ticks.size() >= 2U && ticks.size() <= 12U);
    RC_ASSERT(std::ranges::is_sorted(ticks, {}, &Tick::value));
    RC_ASSERT(span.contains(ticks.front().value) && span.contains(ticks.back().value));
  }));
}

TEST(Timeline, FollowsThePresentUntilItIsPanned) {
  Timeline timeline;
  timeline.follow(100, 1000);
  timeline.zoom(0.5, 900);
  timeline.advance(1010);
  EXPECT_EQ(timeline.span(), (Span{960, 1010}));
  timeline.pan(-60);
  timeline.advance(2000);
  timeline.zoom(2, 910);
  EXPECT_EQ(timeline.span(), (Span{890, 990}));
}

TEST(Timeline, KeepsItsPastWhenItLooksAhead) {
  Timeline timeline;
  timeline.follow(100, 1000);
  timeline.look_ahead(0.5, 1000);
  timeline.advance(1010);
  EXPECT_EQ(timeline.span(), (Span{910, 1110}));
  timeline.zoom(0.5, 0);
  EXPECT_EQ(timeline.span(), (Span{960, 1060}));
}

TEST(Plot, ExtendsACurveWithItsForecast) {
  const NodeHistory history{.node = "n1",
                            .series = {{"cpu.used", 10, {{0, 0.5, 0.5, 0.5}}}},
                            .forecasts = {{"cpu.used", 100, {{5, 0.25, 0, 0.5}}}}};
  const Plot plot = make_plot(measure_titled("CPU free"), std::array{&history});
  EXPECT_EQ(plot.forecast_at(plot.curves.at(0), 8), nullptr);
  EXPECT_EQ(plot.forecast_at(plot.curves.at(0), 50)->minimum, 0.5);
  EXPECT_TRUE(plot.csv({0, 100}).contains("n1 (forecast),1970-01-01T00:00:05Z,0.75,0.5,1,"));
}

TEST(Plot, AWideForecastDoesNotFlattenWhatWasMeasured) {
  const QString series = "network.receive_bytes_per_second";
  const NodeHistory history{.node = "n1",
                            .series = {{series, 10, {{0, 50, 40, 60}}}},
                            .forecasts = {{series, 100, {{5, 50, 0, 4000}}}}};
  EXPECT_EQ(make_plot(measure_titled("Network traffic"), std::array{&history}).value_range({0, 100}).to, 120);
}

TEST(Plot, ShowsWhatIsFreeWithItsBandGapsAndMarks) {
  const NodeHistory one{"n1",
                        {{"cpu.used", 10, {{0, 0.5, 0.25, 1}, {100, 0, 0, 0}, {500, 1, 1, 1, true}}}},
                        {{50, "exceeded", "cpu"}, {60, "gone", "network", "eth1"}}};
  const NodeHistory two{"=n2", {{"cpu.used", 10, {{0, 1, 1, 1}}}}};
  const Plot plot = make_plot(measure_titled("CPU free"), std::array{&one, &two});
  ASSERT_EQ(plot.curves.size(), 2);
  const Curve& curve = plot.curves.front();
  EXPECT_NE(curve.colour, plot.curves.back().colour);
  EXPECT_EQ(curve.at(99)->maximum, 0.75);
  EXPECT_EQ(curve.at(105)->mean, 1);
  EXPECT_EQ(curve.at(300), nullptr);
  EXPECT_EQ(curve.at(900), nullptr);
  ASSERT_EQ(plot.marks.size(), 1);
  EXPECT_EQ(plot.csv({0, 20}).toStdString(),
            "series,time,mean,minimum,maximum,unit,after_gap,measure\r\n"
            "n1,1970-01-01T00:00:00Z,0.5,0,0.75,share,false,CPU free\r\n"
            "'=n2,1970-01-01T00:00:00Z,0,0,0,share,false,CPU free\r\n");
}

TEST(Curve, IsThinnedWithoutLosingAPeakOrAGap) {
  const Curve curve{
      "n1", 10, {{0, 1, 0, 1}, {10, 2, 2, 9}, {20, 6, 5, 6}, {30, 4, 4, 4}, {50, 7, 7, 7, true}}};
  const std::vector<Period> periods = curve.thinned({0, 100}, 25);
  ASSERT_EQ(periods.size(), 3);
  EXPECT_EQ(periods[0].time, (Span{0, 30}));
  EXPECT_EQ(std::tuple(periods[0].mean, periods[0].minimum, periods[0].maximum), std::tuple(3.0, 0.0, 9.0));
  EXPECT_EQ(periods[1].time, (Span{30, 40}));
  EXPECT_TRUE(periods[2].gap);
  EXPECT_EQ(curve.thinned({0, 100}, 10).size(), curve.points.size());
}

TEST(Plot, AsksForTheHighestItemsOrTheChosenOnesWithinOneRequest) {
  const QString received = "network.receive_bytes_per_second";
  QStringList known{received, received + ":lo", "storage.used:/a:b"};
  for (int n = 0; n < 100; ++n) known << QString("%1:veth%2").arg(received).arg(n);
  std::array selections{Selection{&measure_titled("Network traffic")},
                        Selection{&measure_titled("Storage used")}};
  EXPECT_EQ(series_to_rank(selections, known).size(), 100);
  const QStringList highest = series_for(selections, known, {{received + ":veth70", 5}});
  EXPECT_EQ(highest.size(), 5);
  EXPECT_EQ(highest.back(), received + ":veth70");

  selections[0].nodes = 2;
  EXPECT_EQ(series_for(selections, known, {}), (QStringList{received, "storage.used:/a:b"}));
  selections[0].items = items_of(*selections[0].measure, known);
  const QStringList chosen = series_for(selections, known, {});
  EXPECT_EQ(chosen.size(), most_series_in_a_request);
  EXPECT_TRUE(chosen.contains("storage.used:/a:b"));
  EXPECT_FALSE(chosen.contains(received + ":lo"));
}

TEST(Plot, HoldsTheLastValueOfANodeThatIsSeldomPolledButNotOfWhatHasGone) {
  NodeHistory history{.node = "n1",
                      .series = {{"storage.used:/", 1, {{0, 0.5}}}, {"storage.used:/usb", 1, {{0, 0.5}}}},
                      .events = {{30, "gone", "storage", "/usb"}},
                      .fresh = {"storage"}};
  const auto known_at_110 = [&](std::size_t curve) {
    return make_plot(measure_titled("Storage used"), std::array<const NodeHistory*, 1>{&history})
               .curves.at(curve)
               .at(110) != nullptr;
  };
  EXPECT_TRUE(known_at_110(0));
  EXPECT_FALSE(known_at_110(1));
  history.fresh.clear();
  EXPECT_FALSE(known_at_110(0));
}

}  // namespace
}  // namespace blomers::gui
