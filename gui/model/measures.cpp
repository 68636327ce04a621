#include "gui/model/measures.hpp"

#include <algorithm>

namespace blomers::gui {
namespace {

/// The metric of `measure` that the series `name` belongs to, or null.
const Measure::Metric* metric_of(const Measure& measure, const QString& name) {
  // Loopback traffic says nothing of what the network has free.
  if (name.startsWith("network.") && name.section(':', 1) == "lo") return nullptr;
  const auto found = std::ranges::find(measure.metrics, name.section(':', 0, 0),
                                       [](const Measure::Metric& metric) { return QString(metric.name); });
  return found != measure.metrics.end() ? &*found : nullptr;
}

void add_curves(Plot& plot, const Measure& measure, const NodeHistory& history, std::optional<int> colour) {
  int variant = 0;
  for (const SeriesHistory& series : history.series) {
    const Measure::Metric* const metric = metric_of(measure, series.name);
    if (metric == nullptr || series.points.empty()) continue;
    QStringList words{series.name.section(':', 1), metric->suffix};
    words.removeAll("");
    if (colour || words.isEmpty()) words.prepend(history.node);
    const auto curve_of = [&](const SeriesHistory& values) {
      Curve curve{words.join(' '), values.resolution, values.points, colour.value_or(variant),
                  colour ? variant : 0};
      if (measure.complement) {
        for (Point& p : curve.points) p = {p.time, 1 - p.mean, 1 - p.maximum, 1 - p.minimum, p.gap};
      }
      return curve;
    };
    plot.curves.push_back(curve_of(series));
    const auto forecast = std::ranges::find(history.forecasts, series.name, &SeriesHistory::name);
    if (forecast != history.forecasts.end() && !forecast->points.empty())
      plot.forecasts.push_back(curve_of(*forecast));
    ++variant;
  }
}

void add_marks(Plot& plot, const Measure& measure, const NodeHistory& history) {
  for (const NodeEvent& event : history.events) {
    if (event.resource.compare(measure.group, Qt::CaseInsensitive) != 0) continue;
    const QString subject = event.item.isEmpty() ? event.resource : event.item;
    const QString verb = event.kind == "exceeded" ? "exceeded its threshold" : event.kind;
    plot.marks.push_back({event.time, event.kind == "appeared" || event.kind == "exceeded",
                          QString("%1: %2 %3").arg(history.node, subject, verb)});
  }
}

}  // namespace

const std::vector<Measure>& all_measures() {
  static const std::vector<Measure> measures{
      {"CPU", "CPU free", Unit::share, {{"cpu.used"}}, true},
      {"CPU", "Load average", Unit::cores, {{"cpu.load1"}}},
      {"CPU", "I/O wait and steal", Unit::share, {{"cpu.iowait", "I/O wait"}, {"cpu.steal", "steal"}}},
      {"CPU", "CPU pressure", Unit::share, {{"cpu.pressure_some"}}},
      {"Memory", "Memory available", Unit::bytes, {{"memory.available_bytes"}}},
      {"Memory", "Share of memory available", Unit::share, {{"memory.used"}}, true},
      {"Memory", "Swap free", Unit::bytes, {{"memory.swap_free_bytes"}}},
      {"Memory", "Memory pressure", Unit::share, {{"memory.pressure_some"}}},
      {"Network",
       "Network traffic",
       Unit::bytes_per_second,
       {{"network.receive_bytes_per_second", "in"}, {"network.transmit_bytes_per_second", "out"}}},
      {"Network", "Share of link free", Unit::share, {{"network.used"}}, true},
      {"Network",
       "Network errors and drops",
       Unit::per_second,
       {{"network.errors_per_second", "errors"}, {"network.drops_per_second", "drops"}}},
      {"Storage", "Storage available", Unit::bytes, {{"storage.available_bytes"}}},
      {"Storage", "Share of storage available", Unit::share, {{"storage.used"}}, true},
      {"Storage",
       "Disk traffic",
       Unit::bytes_per_second,
       {{"storage.read_bytes_per_second", "read"}, {"storage.write_bytes_per_second", "write"}}},
      {"Storage", "Disk idle", Unit::share, {{"storage.busy"}}, true},
      {"Interval",
       "Polling interval",
       Unit::seconds,
       {{"cpu.interval", "cpu"},
        {"memory.interval", "memory"},
        {"network.interval", "network"},
        {"storage.interval", "storage"}}}};
  return measures;
}

QStringList series_for(std::span<const Measure* const> measures, const QStringList& known) {
  constexpr qsizetype most_in_a_request = 64;
  std::vector<QStringList> candidates;
  for (const Measure* measure : measures) {
    QStringList& names = candidates.emplace_back();
    std::ranges::copy_if(known, std::back_inserter(names),
                         [&](const QString& name) { return metric_of(*measure, name) != nullptr; });
    std::ranges::stable_sort(names, {},
                             [](const QString& name) { return natural_key(name.section(':', 1)); });
  }
  // Round robin, so that a host with a hundred interfaces leaves room for its other charts.
  QStringList chosen;
  for (qsizetype turn = 0; turn < most_in_a_request; ++turn) {
    for (const QStringList& names : candidates) {
      if (turn < names.size() && chosen.size() < most_in_a_request) chosen.push_back(names[turn]);
    }
  }
  return chosen;
}

Plot make_plot(const Measure& measure, std::span<const NodeHistory* const> histories) {
  Plot plot{.title = measure.title, .unit = measure.unit};
  int colour = 0;
  for (const NodeHistory* history : histories) {
    add_curves(plot, measure, *history, histories.size() > 1 ? std::optional(colour++) : std::nullopt);
    add_marks(plot, measure, *history);
  }
  if (plot.curves.empty())
    plot.notice = "Nothing was measured in this period. Zoom out, or choose another measure.";
  return plot;
}

}  // namespace blomers::gui
