// The series that a rule can watch, and their values in a report.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/flat/flat_report.hpp"

namespace blomers::alerts {

struct Series {
  using Derivation = std::optional<double> (*)(const reports::FlatReport&, const reports::FlatItem&);

  std::string name;  ///< "storage.used"
  reports::Resource resource = reports::Resource::cpu;
  reports::Unit unit = reports::Unit::number;
  std::string_view help;
  std::string_view words;     ///< for messages, such as "disk use"; may be empty
  std::string_view quantity;  ///< shared by the series that measure one thing in different ways; may be empty
  const reports::Field* own_field = nullptr;   ///< null if only items have it
  const reports::ItemFields* items = nullptr;  ///< null if no item has it
  const reports::Field* item_field = nullptr;
  Derivation derive = nullptr;  ///< for a report that lacks the field, as those of older agents do

  /// Of the report's first item, or of one of the kind `items`. Nothing if that is stale.
  std::optional<double> value(const reports::FlatReport& report, const reports::FlatItem& item) const;
  /// "96%", "3.5 GiB".
  std::string format(double level) const;
  /// Throws an InputError with the cause.
  double parse(std::string_view text) const;
};

const std::vector<Series>& all_series();

/// Ignores letter case, and knows short names such as "memory.available". Throws an InputError.
const Series& find_series(std::string_view name);

/// Whether it is a file system that nothing writes to, so that it does no harm by being full.
bool is_read_only(const reports::FlatReport& report, const reports::FlatItem& item);

}  // namespace blomers::alerts
