// The lengths of the rounds in which the service searches.
#pragma once

#include "core/units.hpp"

namespace blomers::queue {

/// Also the least gain that is worth a search.
inline constexpr Seconds first_round{0.25};
inline constexpr Seconds longest_round{4};
/// At full effort, the search stops only once a round this long has gained nothing.
inline constexpr Seconds decisive_round{2};

}  // namespace blomers::queue
