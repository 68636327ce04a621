// Examines how well this machine's owner is protected from tasks, and says what is missing.
#pragma once

#include <filesystem>

#include "cli/doctor/findings.hpp"

namespace blomers::doctor {

/// `status` is the agent's answer to owner.status. `root` holds proc/, run/ and sys/.
void check_protection(Findings& findings, const Json& status, const std::filesystem::path& root);

}  // namespace blomers::doctor
