// The name of the history's file in the state folder of an agent or a scheduler.
#pragma once

#include <string_view>

namespace blomers::db {

constexpr std::string_view history_file_name = "history.db";

}  // namespace blomers::db
