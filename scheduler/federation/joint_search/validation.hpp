// Checks a problem from another site against the invariants of problem.hpp, which the planner relies on.
#pragma once

#include "scheduler/federation/joint_search/serialization.hpp"

namespace blomers::federation {

/// Throws an InputError.
void validate(const SearchInput& input);

}  // namespace blomers::federation
