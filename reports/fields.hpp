// The one list of a report's fields, which JSON, series and Prometheus metrics are all made from.
#pragma once

#include <optional>
#include <string_view>

#include "reports/report.hpp"

namespace blomers::reports {

/// The history stores these numbers.
enum class Unit : std::uint8_t {
  number,
  share,
  bytes,
  bytes_per_second,
  per_second,
  seconds,
  hertz,
  cores,
  count,
  celsius,
  watts,
  joules
};

std::string_view name_of(Unit unit);

/// Its texts are literals, so it may be kept.
struct Metric {
  enum class Use : std::uint8_t { series, detail };

  std::string_view name;
  Unit unit = Unit::number;
  Use use = Use::series;  ///< a series has statistics and a history; a detail is only in the latest report
  std::string_view help;
};

/// A list of like things in a report.
struct ItemList {
  std::string_view name;  ///< "items"
  std::string_view kind;  ///< "interface"
};

class FieldVisitor {
 public:
  virtual ~FieldVisitor() = default;

  virtual void number(const Metric& metric, std::optional<double> value) = 0;
  virtual void counter(const Metric& /*metric*/, Count /*value*/) {}
  virtual void text(std::string_view /*name*/, std::string_view /*value*/) {}
  virtual void flag(std::string_view /*name*/, bool /*value*/) {}

  /// False skips the list, and its `end_list`.
  virtual bool begin_list(const ItemList& list) = 0;
  virtual void end_list() {}
  virtual void begin_item(std::string_view name, std::optional<Status> status) = 0;
  virtual void end_item() {}
  /// True adds a blank item to each list, so that the fields of an empty list are shown too.
  virtual bool wants_blank_items() const { return false; }
};

/// Shows `visitor` the resource's own fields, then its lists, always in the same order.
void visit_fields(const Values& values, FieldVisitor& visitor);

}  // namespace blomers::reports
