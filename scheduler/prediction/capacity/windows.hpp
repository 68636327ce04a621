// Keeps a forecast from putting a task off for ever.
#pragma once

#include <span>

#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"

namespace blomers::prediction {

/// A task that is longer than any quiet spell would be planned past the forecast's reach, which moves on
/// each day. For such a task, the fastest node that can take it is taken to stay quiet once it is.
void make_room_for_long_tasks(model::Pool& pool, std::span<const model::Job> jobs, Timestamp now);

}  // namespace blomers::prediction
