// Examines a scheduler, and through it every node of its pool.
#pragma once

#include "cli/doctor/findings.hpp"
#include "wire/net/connector.hpp"

namespace blomers::doctor {

void examine_scheduler(Findings& findings, const wire::Target& target);

}  // namespace blomers::doctor
