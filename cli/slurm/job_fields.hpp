// What squeue and scontrol can say of a job.
#pragma once

#include "cli/slurm/columns.hpp"
#include "cli/slurm/records.hpp"

namespace blomers::slurm {

/// Slurm's default MinJobAge: for so long, squeue and scontrol show a job that has ended.
constexpr Seconds min_job_age{300};

std::span<const Field> job_fields();
Row job_row(const Record& record);

}  // namespace blomers::slurm
