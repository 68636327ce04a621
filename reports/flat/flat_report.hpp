// A report as a subscriber keeps it: read from its JSON into a few arrays, whatever its resource.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "reports/flat/item_fields.hpp"

namespace blomers::reports {

/// An interface, a file system or the like; or, with no name, the resource itself.
struct FlatItem {
  const ItemFields* fields = nullptr;
  std::string name;
  std::optional<Status> status;
  std::uint32_t first_number = 0;  ///< in its report
  std::vector<std::string> texts;

  /// "mount", "interface" and so on; empty for the resource itself.
  std::string_view kind() const { return fields->list.kind; }
  /// A stale item repeats its last values, which are not measurements.
  bool is_fresh() const { return status != Status::stale && status != Status::failed; }
  /// Null if its kind has no such field.
  const Metric* metric(std::string_view field) const;
  /// Empty if it has none.
  std::string_view text(std::string_view field) const;
};

class FlatReport {
 public:
  /// Items past this many are left out.
  static constexpr std::size_t most_items = 4096;

  /// `json` may be anything: what is unknown or of a wrong type is left out. If it has no time, the
  /// report is dated `received`.
  FlatReport(Resource of_resource, const Json& json, Timestamp received);

  /// The resource itself, then the items of each list.
  std::span<const FlatItem> items() const { return items_; }
  /// Of one of these items. A flag is 0 or 1.
  std::optional<double> number(const FlatItem& item, std::string_view field) const;
  std::optional<double> number(const FlatItem& item, const Field& field) const;
  /// As `visit_fields`.
  void visit(FieldVisitor& visitor) const;

  Resource resource;
  Status status;
  std::string error;
  Timestamp time;
  Seconds interval;
  Health health;

 private:
  void add_item(const ItemFields& fields, const Json& json);
  void visit_item(const FlatItem& item, FieldVisitor& visitor) const;

  std::vector<FlatItem> items_;
  std::vector<double> numbers_;  ///< NaN where there is none
};

}  // namespace blomers::reports
