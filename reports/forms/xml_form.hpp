// The XML form of a statistical report, which statistics.xsd describes.
#pragma once

#include <string>
#include <string_view>

#include "reports/statistics.hpp"

namespace blomers::reports {

constexpr int statistics_version = 1;
constexpr std::string_view xml_declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

std::string to_xml(const NodeIdentity& node, const StatisticalReport& report);

/// Appends ` name="value"`. What XML cannot hold, such as a control character, is spelled as an escape.
void append_attribute(std::string& xml, std::string_view name, std::string_view value);

}  // namespace blomers::reports
