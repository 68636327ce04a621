#include "gui/model/ticks.hpp"

#include <QDateTime>
#include <algorithm>
#include <array>
#include <cmath>

#include "planner/formats/plans/ticks.hpp"

namespace blomers::gui {
namespace {

constexpr double seconds_a_day = 86400;

double decimal_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double multiple : {1.0, 2.0, 2.5, 5.0}) {
    if (multiple * power >= least * (1 - 1e-9)) return multiple * power;
  }
  return 10 * power;
}

double round_step(double least, Unit unit) {
  if (unit == Unit::bytes || unit == Unit::bytes_per_second)
    return std::exp2(std::ceil(std::log2(std::max(least, 1.0))));
  return unit == Unit::seconds ? formats::axis_step(least, 1) : decimal_step(least);
}

/// Counts from each local midnight, so that ticks stay round across a change of the clocks.
void add_clock_ticks(std::vector<Tick>& ticks, Span span, double step) {
  for (QDate day = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(span.from)).date();;
       day = day.addDays(1)) {
    const auto midnight = static_cast<double>(day.startOfDay().toSecsSinceEpoch());
    if (midnight > span.to) return;
    // The margin of an hour covers a day on which the clocks change.
    const int first = std::max(0, static_cast<int>((span.from - midnight - (step < 60 ? 0 : 3600)) / step));
    for (int index = first; index * step < seconds_a_day; ++index) {
      const QTime clock = QTime(0, 0).addSecs(static_cast<int>(index * step));
      const double time =
          step < 60 ? midnight + index * step : static_cast<double>(QDateTime(day, clock).toSecsSinceEpoch());
      if (time > span.to) return;
      if (time < span.from || (!ticks.empty() && time <= ticks.back().value)) continue;
      const char* const format = index == 0 ? "d MMM" : step < 60 ? "HH:mm:ss" : "HH:mm";
      ticks.push_back({time, QDateTime::fromSecsSinceEpoch(static_cast<qint64>(time)).toString(format)});
    }
  }
}

void add_calendar_ticks(std::vector<Tick>& ticks, Span span, double least_days) {
  constexpr std::array month_steps{1, 2, 3, 6, 12, 24, 60, 120, 240};
  const bool by_month = least_days > 14;
  const int days = least_days > 7 ? 14 : least_days > 2 ? 7 : least_days > 1 ? 2 : 1;
  const int months = *std::lower_bound(month_steps.begin(), month_steps.end() - 1, least_days / 31);
  QDate day = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(span.from)).date();
  if (by_month) day = QDate(day.year(), day.month(), 1);
  for (;; day = by_month ? day.addMonths(1) : day.addDays(1)) {
    const auto time = static_cast<double>(day.startOfDay().toSecsSinceEpoch());
    if (time > span.to) return;
    const bool round =
        by_month ? (day.year() * 12 + day.month() - 1) % months == 0 : day.toJulianDay() % days == 0;
    if (round && time >= span.from)
      ticks.push_back({time, day.toString(!by_month ? "d MMM" : months < 12 ? "MMM yyyy" : "yyyy")});
  }
}

}  // namespace

std::vector<Tick> value_ticks(Span values, Unit unit, int steps) {
  // A flat line still needs an axis, and one whose steps can be told from its height.
  const double range = std::max({values.length(), std::abs(values.to) / 100, values.to == 0 ? 1.0 : 0.0});
  const double step = round_step(range / std::max(steps, 1), unit);
  const double first = std::floor(values.from / step);
  const int count = std::max(1, static_cast<int>(std::ceil(values.to / step - 1e-9) - first));
  std::vector<Tick> ticks;
  for (int index = 0; index <= count; ++index) {
    const double value = (first + index) * step;
    ticks.push_back({value, format_value(value, unit)});
  }
  return ticks;
}

std::vector<Tick> time_ticks(Span span, int most) {
  const double least = span.length() / std::max(most, 1);
  std::vector<Tick> ticks;
  if (const double step = formats::axis_step(std::max(least, 1.0), 1); step < seconds_a_day) {
    add_clock_ticks(ticks, span, step);
  } else {
    add_calendar_ticks(ticks, span, least / seconds_a_day);
  }
  return ticks;
}

}  // namespace blomers::gui
