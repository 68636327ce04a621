// The XML form of a statistical report, which statistics.xsd describes.
#pragma once

#include <string>

#include "reports/statistics.hpp"

namespace blomers::reports {

constexpr int statistics_version = 1;

std::string to_xml(const NodeIdentity& node, const StatisticalReport& report);

}  // namespace blomers::reports
