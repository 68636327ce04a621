// The checks of a pair of schedulers.
#pragma once

#include "cli/doctor/findings.hpp"
#include "wire/client.hpp"

namespace blomers::doctor {

/// Finds nothing if the scheduler has no standby. False if there is no primary to examine further.
bool check_standby(Findings& findings, wire::Client& scheduler);

}  // namespace blomers::doctor
