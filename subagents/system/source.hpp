// The source of the resource `system`: uptime, reboots, out-of-memory kills, logins and temperatures.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_system_source(const SourceOptions& options);

}  // namespace blomers::subagents
