// Makes a job of a batch script and its options.
#pragma once

#include "planner/model/job.hpp"
#include "planner/slurm/options.hpp"
#include "planner/slurm/submitter.hpp"

namespace blomers::slurm {

struct Script {
  std::string text;
  std::string file;  ///< empty if it came from no file
  Words arguments;
};

/// What cannot be honoured is left in `options.warnings()`. Throws an InputError.
model::Job batch_job(const Script& script, Options& options, const Submitter& submitter);

/// Applies the value of --export: "ALL", "NONE" or "[ALL,]NAME[=VALUE],...".
std::vector<model::Variable> exported_variables(std::string_view list,
                                                const std::vector<model::Variable>& all);

}  // namespace blomers::slurm
