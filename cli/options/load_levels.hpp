// Levels of use as users write them: a percentage, or a recorded series of percentages.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulation/load/profile.hpp"

namespace blomers::cli {

/// "80%" as 0.8; nothing if `text` does not end in "%". Throws an InputError unless it is above 0 and
/// at most 100.
std::optional<double> percentage_in(std::string_view text);

/// As `percentage_in`, and throws if there is none.
double parse_percentage(std::string_view text);

/// A CSV file of times and percentages, with two rows at least. Throws an InputError.
std::vector<load::TracePoint> read_trace(const std::string& file);

}  // namespace blomers::cli
