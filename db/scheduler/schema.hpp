// The scheduler's one database, so that a change and its line in the audit log commit together.
#pragma once

#include <string_view>

#include "db/sqlite/database.hpp"

namespace blomers::db {

constexpr std::string_view scheduler_file_name = "scheduler.db";

/// A backup has this file beside the database. It holds the Unix time at which the backup was made.
constexpr std::string_view backup_time_file_name = "backup-time";

/// The state folder is open to all for the socket's sake, but the database holds keys and commands.
Schema scheduler_schema();

}  // namespace blomers::db
