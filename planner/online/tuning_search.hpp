// Judges ways to carry a plan out by simulating each on the same draws of the run times.
#pragma once

#include <cstdint>
#include <optional>

#include "planner/model/request.hpp"
#include "planner/online/priorities.hpp"

namespace blomers::online {

/// Hill climbing from `current`. No tuning means keeping to the plan. A change is made only for a clear gain.
/// It asks `stop` after each 0.2 ms of work or so.
std::optional<Tuning> search_tuning(const UncertainProblem& problem, const model::Plan& plan,
                                    const std::optional<Tuning>& current, std::uint64_t seed,
                                    const model::StopRule& stop);

}  // namespace blomers::online
