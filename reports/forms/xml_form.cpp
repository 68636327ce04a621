#include "reports/forms/xml_form.hpp"

#include <cmath>

#include "core/text.hpp"
#include "reports/forms/json_writer.hpp"

namespace blomers::reports {
namespace {

void append_figure(std::string& xml, std::string_view name, double value) {
  xml.append(" ").append(name).append("=\"");
  if (std::isfinite(value)) {
    append_number(xml, value);
  } else {
    xml += "NaN";
  }
  xml += '"';
}

void append_entry(std::string& xml, const StatisticalReport::Entry& entry) {
  const SeriesName parts = split_series_name(entry.series.name);
  const Summary& summary = entry.summary;
  xml += "  <series";
  append_attribute(xml, "name", entry.series.name);
  append_attribute(xml, "metric", parts.metric);
  if (!parts.item.empty()) append_attribute(xml, "item", parts.item);
  append_attribute(xml, "unit", name_of(entry.series.unit));
  append_figure(xml, "seconds", summary.covered.count());
  append_figure(xml, "count", static_cast<double>(summary.count));
  append_figure(xml, "mean", summary.mean);
  append_figure(xml, "deviation", summary.deviation);
  append_figure(xml, "minimum", summary.minimum);
  append_figure(xml, "maximum", summary.maximum);
  append_figure(xml, "p95", summary.p95);
  xml += "/>\n";
}

}  // namespace

void append_attribute(std::string& xml, std::string_view name, std::string_view value) {
  xml.append(" ").append(name).append("=\"");
  const std::string safe = printable(value);
  for (std::string_view rest = safe; !rest.empty(); rest.remove_prefix(1)) {
    const char byte = rest.front();
    if (byte == '&') {
      xml += "&amp;";
    } else if (byte == '<') {
      xml += "&lt;";
    } else if (byte == '"') {
      xml += "&quot;";
    } else if (byte == '\xef' && (rest.starts_with("\uffff") || rest.starts_with("\ufffe"))) {
      // Well-formed UTF-8, but not characters to XML.
      xml += "\ufffd";
      rest.remove_prefix(2);
    } else {
      xml += byte;
    }
  }
  xml += '"';
}

std::string to_xml(const NodeIdentity& node, const StatisticalReport& report) {
  std::string xml = std::string(xml_declaration) + "<statistics";
  append_figure(xml, "version", statistics_version);
  append_attribute(xml, "node", node.name);
  append_attribute(xml, "id", node.id);
  append_attribute(xml, "site", node.site);
  append_attribute(xml, "resource", name_of(report.resource));
  append_attribute(xml, "from", format_timestamp(report.from));
  append_attribute(xml, "to", format_timestamp(report.to));
  append_figure(xml, "samples", static_cast<double>(report.samples));
  xml += ">\n";
  for (const auto& entry : report.entries) append_entry(xml, entry);
  return xml += "</statistics>\n";
}

}  // namespace blomers::reports
