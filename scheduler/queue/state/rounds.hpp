// The lengths of the rounds in which the service searches.
#pragma once

#include <algorithm>

#include "core/units.hpp"

namespace blomers::queue {

/// Also the least gain that is worth a search.
inline constexpr Seconds first_round{0.25};
inline constexpr Seconds longest_round{4};
/// At full effort, the search stops only once a round this long has gained nothing.
inline constexpr Seconds decisive_round{2};

/// A round must have time for a plan made afresh, which tries each waiting task on each node. Otherwise the
/// plan of a large pool would only ever be repaired, and grow worse as the owners' loads change.
inline Seconds shortest_round(std::size_t waiting_tasks, std::size_t nodes) {
  constexpr Seconds time_for_a_try{150e-9};
  return std::clamp(time_for_a_try * static_cast<double>(waiting_tasks * nodes), first_round, decisive_round);
}

}  // namespace blomers::queue
