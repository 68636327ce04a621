// srun within a job: starts a step's tasks on the job's nodes, and waits for them.
#pragma once

#include "cli/slurm/invocation.hpp"

namespace blomers::slurm {

/// The options that only a step reads, separated by spaces.
constexpr std::string_view step_options =
    "cpu-bind cpu_bind error exact input kill-on-bad-exit label mpi output overlap pty quiet unbuffered "
    "whole";

/// Gives the highest exit status of the tasks.
int run_step(Invocation& call, Options& options, const Words& command);

}  // namespace blomers::slurm
