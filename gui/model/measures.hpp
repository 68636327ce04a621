// What can be graphed, and how the histories of several nodes become one plot.
#pragma once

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
};

/// Which of a node's `known` series the `measures` need, within what one request may ask for.
QStringList series_for(std::span<const Measure* const> measures, const QStringList& known);

/// A node has the same colour in every plot. With one node, colours tell its items apart.
Plot make_plot(const Measure& measure, std::span<const NodeHistory* const> histories);

}  // namespace blomers::gui
