// Runs a job of one task with our own standard streams, or our terminal, as the task's.
#pragma once

#include "cli/client/session.hpp"
#include "dispatch/dispatcher/engine_router.hpp"

namespace blomers::cli {

struct InteractiveResult {
  ExitStatus status = ExitStatus::failed;
  std::optional<int> exit;  ///< of the command, if it has run
};

/// `params` are those of jobs.submit, with the job in "jobs". With `terminal`, standard input must be one.
/// The task is tried once, and an interrupt cancels it. Call it before any thread is made.
InteractiveResult run_interactive(Session& session, Json params, const dispatch::EngineSettings& engine,
                                  bool terminal);

}  // namespace blomers::cli
