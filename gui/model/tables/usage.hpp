// What users' tasks have used, as rows and as bars by period.
#pragma once

#include <array>

#include "gui/model/tables/table_model.hpp"
#include "gui/model/timeline.hpp"

namespace blomers::gui {

/// Of one user or node, in one period or in all. What was not measured is none.
struct Usage {
  QString name;
  QString period;  ///< as the scheduler names it: "2027-01-31", "2027-W04"
  std::optional<double> runs;
  std::optional<double> failed;
  std::optional<double> core_hours;
  std::optional<double> cpu_hours;
  std::optional<double> cpu_share;
  std::optional<double> asked_memory;
  std::optional<double> peak_memory;
  std::optional<double> gpu_hours;
  std::optional<double> kilowatt_hours;
};

struct UsageReport {
  std::vector<Usage> totals;
  std::vector<Usage> by_period;
  QString only_user;  ///< set if the caller may see no other
};

struct UsageMeasure {
  const char* title;
  std::optional<double> Usage::*amount;
};

inline constexpr std::array<UsageMeasure, 5> usage_measures{{{"Core-hours held", &Usage::core_hours},
                                                             {"CPU hours used", &Usage::cpu_hours},
                                                             {"GPU hours held", &Usage::gpu_hours},
                                                             {"Energy in kWh", &Usage::kilowatt_hours},
                                                             {"Runs", &Usage::runs}}};

/// The amounts of a stacked bar chart.
struct StackedBars {
  QString title;
  QStringList periods;
  QStringList names;                         ///< the largest first
  std::vector<std::vector<double>> amounts;  ///< by name, then by period
  bool has_others = false;                   ///< the last name stands for several

  double total(qsizetype period) const;
  QString csv() const;
};

/// "hour", "day", "week" or "month": the shortest of which the span has no more than a chart can show.
QString period_for(Span span);
/// Periods of the span in which nothing ran get an empty bar. Beyond `most_names`, names are summed.
StackedBars usage_bars(const UsageReport& report, const UsageMeasure& measure, Span span,
                       qsizetype most_names);

QStringList usage_titles();
/// A row's key is its name, then a line break and its period.
std::vector<Row> usage_rows(const std::vector<Usage>& usages);

}  // namespace blomers::gui
