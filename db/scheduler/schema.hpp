// The scheduler's one database, so that a change and its line in the audit log commit together.
#pragma once

#include <string_view>

#include "db/sqlite/database.hpp"

namespace blomers::db {

constexpr std::string_view scheduler_file_name = "scheduler.db";

Schema scheduler_schema();

}  // namespace blomers::db
