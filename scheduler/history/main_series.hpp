// Picks from a node's reports the series that the scheduler keeps a copy of.
#pragma once

#include "reports/flat/flat_report.hpp"
#include "reports/series.hpp"

namespace blomers::service {

/// Of each list, such as a node's interfaces, only this many items are kept.
constexpr std::size_t most_copied_items = 64;

bool has_main_series(reports::Resource resource);

/// Makes `row` the main series of `report`. A series gets its column with its first value and loses it with
/// its item; until then, `row.columns` stays the same pointer.
void update_main_row(reports::Row& row, const reports::FlatReport& report);

}  // namespace blomers::service
