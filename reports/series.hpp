// Reports as rows of numbers, one column a series, which is how statistics and the history take them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "reports/fields.hpp"

namespace blomers::reports {

struct Series {
  std::string name;  ///< "cpu.used" or "storage.used:/home"
  Unit unit = Unit::number;
};

/// The parts of a series' name, which point into it.
struct SeriesName {
  std::string_view resource;
  std::string_view metric;
  std::string_view item;
};

SeriesName split_series_name(std::string_view name);

/// Rows have the same columns for as long as they have the same pointer.
using Columns = std::shared_ptr<const std::vector<Series>>;

struct Row {
  Timestamp time;
  Seconds weight{};  ///< the time, up to `time`, that it stands for
  Columns columns;
  std::vector<double> values;  ///< NaN where nothing was measured
};

/// Turns one subagent's reports into rows. A series gets its column with its first value, and loses it
/// with its item. While the columns stay the same, nothing is allocated.
class RowBuilder : private FieldVisitor {
 public:
  /// Valid until the next call.
  const Row& make(const Report& report, Seconds weight);

 private:
  struct Slot {
    std::string_view metric;
    std::string item;
    Unit unit = Unit::number;
    bool has_column = false;
    double value = 0;
  };

  void number(const Metric& metric, std::optional<double> value) override;
  bool begin_list(const ItemList& list) override;
  void begin_item(std::string_view name, std::optional<Status> status) override;
  void rename_columns(Resource resource);

  std::vector<Slot> slots_;
  std::size_t next_ = 0;
  bool changed_ = false;
  std::string item_;
  bool item_is_fresh_ = true;
  Row row_;
};

}  // namespace blomers::reports
