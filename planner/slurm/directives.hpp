// The options that a batch script gives itself in #SBATCH lines, and that SBATCH_* variables give it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/model/execution.hpp"
#include "planner/slurm/options.hpp"

namespace blomers::slurm {

/// Whether it starts with "#", and has a line that starts with "#SBATCH".
bool has_directives(std::string_view script);

/// Those of the script, and then those of the variables, which override them. Throws an InputError.
Options script_options(std::string_view script, const std::string& file,
                       const std::vector<model::Variable>& variables);

}  // namespace blomers::slurm
