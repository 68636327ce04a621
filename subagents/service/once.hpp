// One snapshot, with nothing stored and no socket opened.
#pragma once

#include "core/error.hpp"
#include "subagents/service/settings/configuration.hpp"

namespace blomers::agent {

/// Prints it, and fails if no resource could be measured.
ExitStatus print_one_snapshot(Configuration& configuration, bool as_json);

}  // namespace blomers::agent
