// Asks the system's own rpm for its packages, since only it can read each of its database formats.
#pragma once

#include <filesystem>
#include <string>

namespace blomers::subagents::kernel {

/// The listing of the database in `folder`, in `rpm_query_format`. Throws an Error if rpm is missing,
/// fails, or takes more than 30 s.
std::string query_rpm(const std::filesystem::path& folder);

}  // namespace blomers::subagents::kernel
