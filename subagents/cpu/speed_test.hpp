// A brief test of how fast one of this machine's processors computes.
#pragma once

namespace blomers::subagents {

/// Changes whenever scores cease to be comparable.
inline constexpr int speed_test_version = 1;

/// Millions of rounds a second of mixed integer, floating-point and branching work. It counts processor time,
/// so other load hardly changes it, and takes 50 ms of that.
double measure_processor_speed();

}  // namespace blomers::subagents
