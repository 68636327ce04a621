#include "gui/model/measures.hpp"

#include <algorithm>

namespace blomers::gui {
namespace {

constexpr double longest_polling_interval = 86400;

/// The metric of `measure` that the series `name` belongs to, or null.
const Measure::Metric* metric_of(const Measure& measure, const QString& name) {
  // Loopback traffic says nothing of what the network has free.
  if (name.startsWith("network.") && name.section(':', 1) == "lo") return nullptr;
  const auto found = std::ranges::find(measure.metrics, name.section(':', 0, 0),
                                       [](const Measure::Metric& metric) { return QString(metric.name); });
  return found != measure.metrics.end() ? &*found : nullptr;
}

QString item_in(const QString& series) {
  return series.section(':', 1);
}

QStringList series_of(const Measure& measure, const QStringList& items, const QStringList& known) {
  QStringList names;
  for (const QString& item : items) {
    for (const Measure::Metric& metric : measure.metrics) {
      if (const QString name = metric.name + (item.isEmpty() ? "" : ':' + item); known.contains(name))
        names << name;
    }
  }
  return names;
}

/// As many as have a colour of their own.
qsizetype room_for_items(const Selection& selection) {
  constexpr qsizetype most_curves = 8;
  return std::max<qsizetype>(1, most_curves / std::ssize(selection.measure->metrics) / selection.nodes);
}

/// Where there is a series for the whole node, nodes are compared by it, and one node is shown by its items.
QStringList candidate_items(const Selection& selection, const QStringList& known) {
  QStringList items = items_of(*selection.measure, known);
  if (!items.contains("") || items.size() == 1) return items;
  return selection.nodes > 1 ? QStringList{""} : items.mid(1);
}

QStringList shown_items(const Selection& selection, const QStringList& known, const Peaks& peaks) {
  if (!selection.items.isEmpty()) return selection.items;
  const QStringList items = candidate_items(selection, known);
  Peaks by_item;
  for (const auto& [name, peak] : peaks.asKeyValueRange()) {
    if (metric_of(*selection.measure, name) != nullptr) by_item[item_in(name)] += peak;
  }
  QStringList highest = items;
  std::ranges::stable_sort(highest, std::greater(),
                           [&](const QString& item) { return by_item.value(item, -1); });
  highest = highest.mid(0, room_for_items(selection));
  std::ranges::sort(highest, {}, natural_key);
  return highest;
}

/// A series that is still measured keeps its last value, however seldom it is polled.
bool is_measured(const NodeHistory& history, const SeriesHistory& series) {
  const QString resource = series.name.section('.', 0, 0);
  return history.fresh.contains(resource) &&
         std::ranges::none_of(history.events, [&](const NodeEvent& event) {
           return event.kind == "gone" && event.resource == resource && event.item == item_in(series.name) &&
                  event.time >= series.points.back().time;
         });
}

void add_curves(Plot& plot, const Measure& measure, const NodeHistory& history, std::optional<int> colour) {
  int variant = 0;
  for (const SeriesHistory& series : history.series) {
    const Measure::Metric* const metric = metric_of(measure, series.name);
    if (metric == nullptr || series.points.empty()) continue;
    QStringList words{item_in(series.name), metric->suffix};
    words.removeAll("");
    if (colour || words.isEmpty()) words.prepend(history.node);
    const auto curve_of = [&](const SeriesHistory& values) {
      Curve curve{words.join(' '), values.resolution, values.points, colour.value_or(variant),
                  colour ? variant : 0};
      curve.node = history.id;
      if (measure.complement) {
        for (Point& p : curve.points) p = {p.time, 1 - p.mean, 1 - p.maximum, 1 - p.minimum, p.gap};
      }
      return curve;
    };
    plot.curves.push_back(curve_of(series));
    if (is_measured(history, series)) plot.curves.back().hold = longest_polling_interval;
    const auto forecast = std::ranges::find(history.forecasts, series.name, &SeriesHistory::name);
    if (forecast != history.forecasts.end() && !forecast->points.empty())
      plot.forecasts.push_back(curve_of(*forecast));
    ++variant;
  }
}

void add_marks(Plot& plot, const Measure& measure, const NodeHistory& history) {
  for (const NodeEvent& event : history.events) {
    if (event.kind == "rebooted" || event.kind == "oom_killed") {
      const bool reboot = event.kind == "rebooted";
      if (QString(measure.group) == (reboot ? "CPU" : "Memory"))
        plot.marks.push_back(
            {event.time, true,
             history.node + (reboot ? " rebooted" : " ran out of memory, and killed a process")});
      continue;
    }
    if (!QString(measure.metrics.front().name).startsWith(event.resource + '.')) continue;
    const QString subject = event.item.isEmpty() ? event.resource : event.item;
    const QString verb = event.kind == "exceeded" ? "exceeded its threshold" : event.kind;
    plot.marks.push_back({event.time, event.kind == "appeared" || event.kind == "exceeded",
                          QString("%1: %2 %3").arg(history.node, subject, verb)});
  }
}

}  // namespace

const std::vector<Measure>& all_measures() {
  static const std::vector<Measure> measures{
      {"CPU", "CPU used", Unit::share, {{"cpu.used"}}},
      {"CPU", "CPU free", Unit::share, {{"cpu.used"}}, true},
      {"CPU", "Load average", Unit::cores, {{"cpu.load1"}}},
      {"CPU", "I/O wait and steal", Unit::share, {{"cpu.iowait", "I/O wait"}, {"cpu.steal", "steal"}}},
      {"CPU", "CPU pressure", Unit::share, {{"cpu.pressure_some"}}},
      {"CPU", "CPU power", Unit::watts, {{"cpu.power_watts"}}},
      {"Memory", "Memory used", Unit::share, {{"memory.used"}}},
      {"Memory", "Memory available", Unit::bytes, {{"memory.available_bytes"}}},
      {"Memory", "Share of memory available", Unit::share, {{"memory.used"}}, true},
      {"Memory", "Swap used", Unit::share, {{"memory.swap_used"}}},
      {"Memory", "Swap free", Unit::bytes, {{"memory.swap_free_bytes"}}},
      {"Memory", "Memory pressure", Unit::share, {{"memory.pressure_some"}}},
      {"Network",
       "Network traffic",
       Unit::bytes_per_second,
       {{"network.receive_bytes_per_second", "in"}, {"network.transmit_bytes_per_second", "out"}}},
      {"Network", "Link used", Unit::share, {{"network.used"}}},
      {"Network", "Share of link free", Unit::share, {{"network.used"}}, true},
      {"Network",
       "Network errors and drops",
       Unit::per_second,
       {{"network.errors_per_second", "errors"}, {"network.drops_per_second", "drops"}}},
      {"Storage", "Storage used", Unit::share, {{"storage.used"}}},
      {"Storage", "Inodes used", Unit::share, {{"storage.inodes_used"}}},
      {"Storage", "Storage available", Unit::bytes, {{"storage.available_bytes"}}},
      {"Storage", "Share of storage available", Unit::share, {{"storage.used"}}, true},
      {"Storage",
       "Disk traffic",
       Unit::bytes_per_second,
       {{"storage.read_bytes_per_second", "read"}, {"storage.write_bytes_per_second", "write"}}},
      {"Storage", "Disk busy", Unit::share, {{"storage.busy"}}},
      {"Storage", "Disk idle", Unit::share, {{"storage.busy"}}, true},
      {"GPU", "GPU used", Unit::share, {{"gpu.used"}}},
      {"GPU", "GPU memory available", Unit::bytes, {{"gpu.available_bytes"}}},
      {"GPU", "GPU temperature", Unit::celsius, {{"gpu.temperature_celsius"}}},
      {"GPU", "GPU power", Unit::watts, {{"gpu.power_watts"}}},
      {"Watch", "Cores of watched processes", Unit::cores, {{"watch.cores"}}},
      {"Watch", "Memory of watched processes", Unit::bytes, {{"watch.memory_bytes"}}},
      {"Watch", "Number of watched processes", Unit::count, {{"watch.processes"}}},
      {"Watch",
       "Disk traffic of watched processes",
       Unit::bytes_per_second,
       {{"watch.read_bytes_per_second", "read"}, {"watch.write_bytes_per_second", "write"}}},
      {"Temperature", "Temperature", Unit::celsius, {{"system.temperature_celsius"}}},
      {"Interval",
       "Polling interval",
       Unit::seconds,
       {{"cpu.interval", "cpu"},
        {"memory.interval", "memory"},
        {"network.interval", "network"},
        {"storage.interval", "storage"}}}};
  return measures;
}

const Measure& measure_titled(const QString& title) {
  const auto found =
      std::ranges::find_if(all_measures(), [&](const Measure& measure) { return title == measure.title; });
  return all_measures().at(found - all_measures().begin());
}

QStringList items_of(const Measure& measure, const QStringList& known) {
  QStringList items;
  for (const QString& name : known) {
    if (metric_of(measure, name) != nullptr) items << item_in(name);
  }
  items.removeDuplicates();
  std::ranges::sort(items, {}, natural_key);
  return items;
}

QStringList series_to_rank(std::span<const Selection> selections, const QStringList& known) {
  QStringList names;
  for (const Selection& selection : selections) {
    const QStringList items = candidate_items(selection, known);
    if (selection.items.isEmpty() && items.size() > room_for_items(selection))
      names << series_of(*selection.measure, items, known);
  }
  return names;
}

QStringList series_for(std::span<const Selection> selections, const QStringList& known, const Peaks& peaks) {
  std::vector<QStringList> candidates;
  for (const Selection& selection : selections)
    candidates.push_back(series_of(*selection.measure, shown_items(selection, known, peaks), known));
  // Round robin, so that a choice of a hundred interfaces leaves room for the other charts.
  QStringList chosen;
  for (qsizetype turn = 0; turn < most_series_in_a_request; ++turn) {
    for (const QStringList& names : candidates) {
      if (turn < names.size() && chosen.size() < most_series_in_a_request) chosen.push_back(names[turn]);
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
