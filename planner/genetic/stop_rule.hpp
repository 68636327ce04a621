// Stop rules for a request. They are handed in, so that the planner itself reads no clock.
#pragma once

#include <atomic>
#include <vector>

#include "core/clock.hpp"
#include "planner/model/request.hpp"

namespace blomers::planner {

/// The time budget is spent evenly from now to `deadline`. `clock` must outlive the rule.
model::StopRule stop_at(const Clock& clock, Instant deadline);

/// For Ctrl-C, or a problem that has changed. `flag` must outlive the rule.
model::StopRule stop_when_set(const std::atomic<bool>& flag);

model::StopRule stop_on_any(std::vector<model::StopRule> rules);

}  // namespace blomers::planner
