#include "simulation/presentation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/xml/xml.hpp"

namespace blomers::simulation {
namespace {

std::string three_digits(double value) {
  if (value == 0 || value >= 99.95) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
}

double largest(std::span<const StrategyResult> results, Measure measure) {
  double most = 0;
  for (const StrategyResult& result : results) most = std::max(most, result.figure(measure).high);
  return most;
}

constexpr double label_width = 210;
constexpr double bar_width = 190;
constexpr double panel_width = bar_width + 80;
constexpr double row_height = 22;
constexpr double heading_height = 36;
constexpr std::size_t max_columns = 3;

void draw_panel(pugi::xml_node panel, std::span<const StrategyResult> results, const MeasureName& name,
                bool labelled) {
  add_element(panel, "text", {{"y", -10}, {"font-weight", "bold"}}, name.heading);
  const double most = largest(results, name.measure);
  const double scale = most > 0 ? bar_width / most : 0;
  double y = 0;
  for (const StrategyResult& result : results) {
    const Interval figure = result.figure(name.measure);
    const bool ours = result.strategy.algorithm == model::Algorithm::memetic;
    if (labelled)
      add_element(panel, "text", {{"x", -10}, {"y", y + 12}, {"text-anchor", "end"}},
                  name_of(result.strategy));
    add_element(panel, "rect",
                {{"y", y},
                 {"width", fmt::format("{:.1f}", figure.value * scale)},
                 {"height", 16},
                 {"fill", ours ? "#4c9be8" : "#b4bac2"}});
    if (figure.high > figure.low) {
      const std::string whisker =
          fmt::format("M{0:.1f} {2}v8m0 -4H{1:.1f}m0 -4v8", figure.low * scale, figure.high * scale, y + 4);
      add_element(panel, "path", {{"d", whisker}, {"stroke", "#222"}, {"fill", "none"}});
    }
    add_element(panel, "text", {{"x", fmt::format("{:.1f}", figure.high * scale + 6)}, {"y", y + 12}},
                format_figure({figure.value, figure.value, figure.value}, name.is_time, most));
    y += row_height;
  }
}

}  // namespace

std::string format_figure(const Interval& figure, bool is_time, double scale) {
  std::pair<double, std::string_view> unit{1, is_time ? " s" : ""};
  if (is_time && scale >= 600) unit = {60, " min"};
  if (is_time && scale >= 7200) unit = {3600, " h"};
  std::string text = fmt::format("{}{}", three_digits(figure.value / unit.first), unit.second);
  if (figure.high > figure.low)
    text += fmt::format(" ({}-{})", three_digits(figure.low / unit.first),
                        three_digits(figure.high / unit.first));
  return text;
}

std::vector<std::vector<std::string>> rows_of(std::span<const StrategyResult> results) {
  std::vector<std::vector<std::string>> rows{{"algorithm"}};
  for (const StrategyResult& result : results) rows.push_back({name_of(result.strategy)});
  for (const MeasureName& name : nonzero_measures(results)) {
    const double most = largest(results, name.measure);
    rows.front().emplace_back(name.heading);
    for (std::size_t row = 0; row < results.size(); ++row)
      rows[row + 1].push_back(format_figure(results[row].figure(name.measure), name.is_time, most));
  }
  rows.front().emplace_back("took");
  for (std::size_t row = 0; row < results.size(); ++row)
    rows[row + 1].push_back(fmt::format("{:.1f} s", results[row].took.count()));
  return rows;
}

Json to_json(std::span<const StrategyResult> results) {
  Json rows = Json::array();
  for (const StrategyResult& result : results) {
    Json row{{"algorithm", name_of(result.strategy)}, {"took", result.took.count()}};
    for (const MeasureName& name : measures) {
      const Interval figure = result.figure(name.measure);
      Json& entry =
          row[std::string(name.key)] = {{"mean", figure.value}, {"low", figure.low}, {"high", figure.high}};
      for (const Outcome& outcome : result.outcomes)
        entry["by_seed"].push_back(value_of(name.measure, outcome));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string plot(std::span<const StrategyResult> results, std::span<const MeasureName> panels) {
  const double panel_height = heading_height + row_height * static_cast<double>(results.size());
  const std::size_t columns = std::clamp<std::size_t>(panels.size(), 2, max_columns);
  const std::size_t lines = (panels.size() + columns - 1) / columns;
  const double height = panel_height * static_cast<double>(lines) + heading_height;
  pugi::xml_document document;
  const pugi::xml_node svg = add_element(document.root(), "svg",
                                         {{"xmlns", "http://www.w3.org/2000/svg"},
                                          {"width", label_width + panel_width * static_cast<double>(columns)},
                                          {"height", height},
                                          {"font-family", "sans-serif"},
                                          {"font-size", 12},
                                          {"fill", "#222"}});
  add_element(svg, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
  for (std::size_t panel = 0; panel < panels.size(); ++panel) {
    const std::size_t line = panel / columns;
    const std::string place =
        fmt::format("translate({} {})", label_width + panel_width * static_cast<double>(panel % columns),
                    heading_height + panel_height * static_cast<double>(line));
    draw_panel(add_element(svg, "g", {{"transform", place}}), results, panels[panel], panel % columns == 0);
  }
  add_element(svg, "text", {{"x", label_width}, {"y", height - 12}, {"fill", "#666"}},
              "Lower is better. Whiskers are 95% intervals.");
  return dump_xml(document);
}

}  // namespace blomers::simulation
