#include "gui/model/tables/usage.hpp"

#include <QDateTime>
#include <algorithm>
#include <cmath>

namespace blomers::gui {
namespace {

QString period_label(double time, const QString& period) {
  const QDateTime local = QDateTime::fromSecsSinceEpoch(std::llround(time));
  if (period == "hour") return local.toString("yyyy-MM-dd HH:00");
  if (period != "week") return local.toString(period == "day" ? "yyyy-MM-dd" : "yyyy-MM");
  int year = 0;
  const int week = local.date().weekNumber(&year);
  return QString("%1-W%2").arg(year).arg(week, 2, 10, QChar('0'));
}

/// The report's own are added, since the scheduler may be in another time zone.
QStringList periods_in(const UsageReport& report, Span span) {
  const QString period = period_for(span);
  const double step = period == "hour" ? 1800 : 12 * 3600;
  QStringList labels{period_label(span.to - 1, period)};
  for (int index = 0; index * step < span.length(); ++index)
    labels << period_label(span.from + index * step, period);
  for (const Usage& usage : report.by_period) labels << usage.period;
  labels.removeDuplicates();
  labels.sort();
  return labels;
}

}  // namespace

double StackedBars::total(qsizetype period) const {
  double sum = 0;
  for (const std::vector<double>& series : amounts) sum += series[period];
  return sum;
}

QString StackedBars::csv() const {
  QString text = csv_line({"measure", "period", "name", "amount"});
  for (qsizetype period = 0; period < periods.size(); ++period) {
    for (qsizetype name = 0; name < names.size(); ++name)
      text += csv_line({title, periods[period], csv_text(names[name]), csv_number(amounts[name][period])});
  }
  return text;
}

QString period_for(Span span) {
  const double days = span.length() / 86400;
  return days <= 2.1 ? "hour" : days <= 62 ? "day" : days <= 200 ? "week" : "month";
}

StackedBars usage_bars(const UsageReport& report, const UsageMeasure& measure, Span span,
                       qsizetype most_names) {
  std::vector<Usage> ranked = report.totals;
  std::erase_if(ranked, [&](const Usage& usage) { return (usage.*measure.amount).value_or(0) <= 0; });
  std::ranges::stable_sort(ranked, std::greater(), measure.amount);
  StackedBars bars{.title = measure.title + (" by " + period_for(span)),
                   .periods = periods_in(report, span),
                   .has_others = std::ssize(ranked) > most_names};
  for (const Usage& usage : ranked) bars.names << usage.name;
  if (bars.has_others) bars.names.resize(most_names - 1);
  const QStringList named = bars.names;
  if (bars.has_others) bars.names << counted(std::ssize(ranked) - named.size(), "other");
  bars.amounts.assign(bars.names.size(), std::vector<double>(bars.periods.size()));
  for (const Usage& usage : report.by_period) {
    const qsizetype name = named.indexOf(usage.name);
    if (name < 0 && !bars.has_others) continue;
    bars.amounts[name < 0 ? named.size() : name][bars.periods.indexOf(usage.period)] +=
        (usage.*measure.amount).value_or(0);
  }
  return bars;
}

QStringList usage_titles() {
  return {"Name",   "Period",       "Core-hours held", "CPU hours used", "Busy", "Runs",
          "Failed", "Memory asked", "Peak memory",     "GPU hours",      "kWh"};
}

std::vector<Row> usage_rows(const std::vector<Usage>& usages) {
  double all_held = 0;
  for (const Usage& usage : usages) all_held += usage.core_hours.value_or(0);
  std::vector<Row> rows;
  rows.reserve(usages.size());
  for (const Usage& usage : usages) {
    Cell held = number_cell(usage.core_hours, Unit::number);
    if (all_held > 0) held.share = usage.core_hours.value_or(0) / all_held;
    Cell busy = number_cell(usage.cpu_share, Unit::share);
    busy.hint = "Processor time, as a share of the cores that were held";
    rows.push_back({usage.name + '\n' + usage.period,
                    {{usage.name},
                     {usage.period},
                     held,
                     number_cell(usage.cpu_hours, Unit::number),
                     busy,
                     number_cell(usage.runs, Unit::count),
                     number_cell(usage.failed, Unit::count),
                     number_cell(usage.asked_memory, Unit::bytes),
                     number_cell(usage.peak_memory, Unit::bytes),
                     number_cell(usage.gpu_hours, Unit::number),
                     number_cell(usage.kilowatt_hours, Unit::number)}});
  }
  return rows;
}

}  // namespace blomers::gui
