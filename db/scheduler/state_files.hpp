// The small files beside the scheduler's database, which the service shares with backup and restore.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::db {

/// It holds this machine's role in a pair of schedulers, which a restored state must not inherit.
constexpr std::string_view pair_file_name = "standby.json";

/// Marks the state in `folder` as a copy that lacks whatever happened after `made`.
void write_backup_time(const std::filesystem::path& folder, Timestamp made);

/// Nothing if the folder has no such mark, or if its text is not a number.
std::optional<Timestamp> read_backup_time(const std::filesystem::path& folder);

}  // namespace blomers::db
