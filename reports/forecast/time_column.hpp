// A CSV file's column of times, as programs and spreadsheets write it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"

namespace blomers::forecast {

/// The time in a cell that names its month in English, such as "11 Mar 2026 09:30" or "Mar 11, 2026".
std::optional<Timestamp> time_with_named_month(std::string_view cell);

/// Takes ISO 8601, Unix seconds or milliseconds, named months, and dates with the year last. Whether those
/// have the day or the month first is told by the whole column: both readings are kept until a cell rules
/// one out.
class TimeColumn {
 public:
  /// Throws an InputError with the cause.
  void read(std::string_view cell);

  /// A time for each cell. Throws an InputError if they could be read in two ways.
  std::vector<Timestamp> finish() &&;

 private:
  using Reading = std::optional<std::vector<Timestamp>>;

  Reading day_first_{std::in_place};
  Reading month_first_{std::in_place};
  std::string ambiguous_;  ///< the first cell whose readings differ
};

}  // namespace blomers::forecast
