// The files of a database, and what they show before SQLite opens them.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

namespace blomers::db {

/// The ending of an empty file that is made once a database has its tables, so that its loss is noticed.
constexpr std::string_view marker_ending = "-created";

/// What is added to a database's name for the files beside it.
constexpr std::array<std::string_view, 4> side_file_endings{"-shm", "-wal", "-journal", marker_ending};

std::filesystem::path side_file(const std::filesystem::path& database, std::string_view ending);

/// The database, named "*.db", that `file` is or belongs to.
std::optional<std::filesystem::path> database_of(const std::filesystem::path& file);

/// False if there has never been one. Throws a StoreError if it was deleted or emptied: SQLite would take it
/// for a new one, and delete its write-ahead log.
bool database_exists(const std::filesystem::path& database);

}  // namespace blomers::db
