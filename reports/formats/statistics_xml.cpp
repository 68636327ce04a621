#include "reports/formats/statistics_xml.hpp"

#include <cmath>

#include "core/text.hpp"
#include "core/xml/xml.hpp"
#include "reports/formats/json_writer.hpp"

namespace blomers::reports {
namespace {

std::string xml_number(double value) {
  if (!std::isfinite(value)) return "NaN";
  std::string text;
  append_number(text, value);
  return text;
}

void add_series(pugi::xml_node statistics, const Series& series, const Summary& summary) {
  const SeriesName parts = split_series_name(series.name);
  add_element(statistics, "series",
              {{"name", printable(series.name)},
               {"metric", parts.metric},
               {"item", printable(parts.item)},
               {"unit", name_of(series.unit)},
               {"seconds", xml_number(summary.covered.count())},
               {"count", std::to_string(summary.count)},
               {"mean", xml_number(summary.mean)},
               {"deviation", xml_number(summary.deviation)},
               {"minimum", xml_number(summary.minimum)},
               {"maximum", xml_number(summary.maximum)},
               {"p95", xml_number(summary.p95)}});
}

}  // namespace

std::string to_xml(const NodeIdentity& node, const StatisticalReport& report) {
  pugi::xml_document document;
  const pugi::xml_node root = add_element(document.root(), "statistics", {{"version", statistics_version}});
  add_attribute(root, "node", printable(node.name));
  add_attribute(root, "id", printable(node.id));
  add_attribute(root, "site", printable(node.site));
  add_attribute(root, "resource", name_of(report.resource));
  add_attribute(root, "from", format_timestamp(report.from));
  add_attribute(root, "to", format_timestamp(report.to));
  add_attribute(root, "samples", std::to_string(report.samples));
  for (const auto& [series, summary] : report.entries) add_series(root, series, summary);
  return dump_xml(document);
}

}  // namespace blomers::reports
