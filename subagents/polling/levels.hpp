// Reduces a resource's values to the few shares whose movement decides how often it is sampled.
#pragma once

#include <array>

#include "reports/report.hpp"

namespace blomers::subagents {

/// Each is from 0 to 1, and keeps its meaning from one sample of a resource to the next.
using Levels = std::array<reports::Share, 3>;

Levels levels_of(const reports::Values& values);

}  // namespace blomers::subagents
