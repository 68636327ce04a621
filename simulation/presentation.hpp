// A comparison as rows of text, as JSON and as a plot.
#pragma once

#include "core/json_fwd.hpp"
#include "simulation/comparison.hpp"

namespace blomers::simulation {

/// "12.5 h" or "3.4", followed by "(12.1-12.9)" if there is an interval. `scale` is the largest value
/// that will stand beside it, and sets the unit.
std::string format_figure(const Interval& figure, bool is_time, double scale);

/// The headings, and then a row for each strategy.
std::vector<std::vector<std::string>> rows_of(std::span<const StrategyResult> results);

Json to_json(std::span<const StrategyResult> results);

/// An SVG with a panel for each measure, and in it a bar for each strategy.
std::string plot(std::span<const StrategyResult> results, std::span<const MeasureName> panels);

}  // namespace blomers::simulation
