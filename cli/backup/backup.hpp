// Copies a service's state folder while the service runs.
#pragma once

#include <filesystem>

namespace blomers::cli {

/// Gives the number of files. `target` gets its name only once it is whole.
int back_up(const std::filesystem::path& state, const std::filesystem::path& target);

/// Copies into the folder `to`, and checks every page of each database. Gives the number of files.
int copy_state(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace blomers::cli
