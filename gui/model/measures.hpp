// What can be graphed, and how the histories of several nodes become one plot.
#pragma once

#include <QHash>
#include <span>

#include "gui/model/plot.hpp"

namespace blomers::gui {

struct Measure {
  struct Metric {
    const char* name;         ///< a series' name, without its item
    const char* suffix = "";  ///< tells a measure's metrics apart in the legend
  };

  const char* group;  ///< measures of a group share a chart, which starts with the first
  const char* title;
  Unit unit;
  std::vector<Metric> metrics;
  bool complement = false;  ///< shows 1 - value: what is free instead of what is used
};

const std::vector<Measure>& all_measures();
/// Throws std::out_of_range if there is none of that title.
const Measure& measure_titled(const QString& title);

/// What one chart shows of a node.
struct Selection {
  const Measure* measure = nullptr;
  QStringList
      items;      ///< chosen interfaces, mounts and so on, with "" for the whole node; none for the highest
  int nodes = 1;  ///< that share the chart
};

/// The highest value of each series that was ranked.
using Peaks = QHash<QString, double>;

struct SeriesHistory {
  QString name;  ///< "storage.available_bytes:/home"
  double resolution = 0;
  std::vector<Point> points;
};

struct NodeEvent {
  double time = 0;
  QString kind;
  QString resource;
  QString item;
};

struct NodeHistory {
  QString node;  ///< its name
  std::vector<SeriesHistory> series;
  std::vector<NodeEvent> events;
  QString error;  ///< why it could not be fetched
  std::vector<SeriesHistory> forecasts;
  QString forecast_error;
  QString id;
  QStringList known;  ///< all its series
  QStringList fresh;  ///< the resources whose latest report is up to date
};

constexpr qsizetype most_series_in_a_request = 64;

/// The items for which `known` has series of the measure, in natural order.
QStringList items_of(const Measure& measure, const QStringList& known);
/// The series of the selections that have more items than their chart can show, and no choice among them.
QStringList series_to_rank(std::span<const Selection> selections, const QStringList& known);
/// Which of a node's `known` series the selections need, within what one request may ask for.
QStringList series_for(std::span<const Selection> selections, const QStringList& known, const Peaks& peaks);

/// A node has the same colour in every plot. With one node, colours tell its items apart.
Plot make_plot(const Measure& measure, std::span<const NodeHistory* const> histories);

}  // namespace blomers::gui
