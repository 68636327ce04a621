// Jobs, as jobs.list gives them, for a terminal.
#pragma once

#include <string>

#include "core/json_fwd.hpp"

namespace blomers::cli {

std::string job_table(const Json& jobs);

}  // namespace blomers::cli
