// Finds who is logged in.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "reports/values.hpp"

namespace blomers::subagents::kernel {

/// In order of name, from utmp as `who` reads it, or else from logind's files. Nothing if there is neither.
std::optional<std::vector<reports::Login>> read_logins(const std::filesystem::path& root);

}  // namespace blomers::subagents::kernel
