// Moments, as users write them. Each function throws an InputError with the cause.
#pragma once

#include <optional>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::formats {

/// "+10m", "now" or ISO 8601, to the millisecond, which is what the stored form keeps.
Timestamp parse_time(std::string_view text, Timestamp now);

/// The first moment after `from` at which the local clock shows "H:MM" or "H:MM:SS". Nothing for other text.
std::optional<Timestamp> next_time_of_day(std::string_view text, Timestamp from);

/// Either of those.
Timestamp parse_time_or_time_of_day(std::string_view text, Timestamp now);

}  // namespace blomers::formats
