// Receives applications' own metrics, as StatsD over UDP.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

/// Throws if the address is not on loopback, or cannot be bound.
std::unique_ptr<Source> make_statsd_source(const SourceOptions& options);

}  // namespace blomers::subagents
