// A dispatcher that is started in the background for a job that has none, and ends once its user has no jobs.
#pragma once

#include <filesystem>

#include "cli/client/scheduler_connection.hpp"
#include "dispatch/dispatcher/engine_router.hpp"

namespace blomers::cli {

/// To the configured scheduler. If there is none, to the user's own queue on this machine, which lasts from
/// one command to the next.
SchedulerConnection connect_to_queue(Session& session);

/// Starts "`program` dispatch --until-idle", unless this user has one for that scheduler on this machine.
/// Call it after submitting: one that is ending looks at the queue once more, so no job is left behind.
void start_on_demand_dispatcher(const Session& session, const std::filesystem::path& program);

/// What that process does. Returns once the user has had no unfinished job for `idle_time`.
void dispatch_until_idle(Session& session, const dispatch::EngineSettings& settings, Seconds idle_time);

}  // namespace blomers::cli
