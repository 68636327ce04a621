// The planner trusts its problem, so one from another site is first held to all that problem.hpp promises.
#pragma once

#include "scheduler/federation/joint_search/serialization.hpp"

namespace blomers::federation {

/// Throws an InputError.
void require_sound(const Venture& venture);

}  // namespace blomers::federation
