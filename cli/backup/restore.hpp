// Checks a backup, and makes it a service's state folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/clock.hpp"
#include "db/scheduler/salvage.hpp"

namespace blomers::cli {

struct Restoration {
  std::optional<Timestamp> made;
  std::optional<std::int64_t> unfinished_jobs;  ///< in a scheduler's backup
  std::filesystem::path replaced;               ///< where the earlier state now is; empty if there was none
  db::Salvage salvage;
};

/// "scheduler" or "agent". Throws an InputError if the folder has the state of neither.
std::string_view service_of(const std::filesystem::path& backup);

// Both throw if the backup is damaged, incomplete or from a newer version, and have then changed nothing.

Restoration check_backup(const std::filesystem::path& backup);
/// The service must be stopped. Its folder keeps its owner and its mode.
Restoration restore(const std::filesystem::path& backup, const std::filesystem::path& state);

}  // namespace blomers::cli
