#include "db/sqlite/database_files.hpp"

#include <algorithm>

#include "db/sqlite/store_error.hpp"

namespace blomers::db {

std::filesystem::path side_file(const std::filesystem::path& database, std::string_view ending) {
  return database.string().append(ending);
}

std::optional<std::filesystem::path> database_of(const std::filesystem::path& file) {
  std::string name = file.string();
  for (const std::string_view ending : side_file_endings) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  if (!name.ends_with(".db")) return std::nullopt;
  return name;
}

bool database_exists(const std::filesystem::path& database) {
  std::error_code failure;
  // Side files first: another process may be making the database, and makes them after it.
  const auto* const sign = std::ranges::find_if(side_file_endings, [&](std::string_view ending) {
    return std::filesystem::exists(side_file(database, ending), failure);
  });
  const std::uintmax_t size = std::filesystem::file_size(database, failure);
  if (size == 0) throw StoreError::damaged(database, "it has been cut to 0 bytes");
  if (failure != std::errc::no_such_file_or_directory) return true;
  if (sign == side_file_endings.end()) return false;
  throw StoreError::damaged(
      database,
      "it is missing, though " + side_file(database, *sign).filename().string() + " shows that it existed");
}

}  // namespace blomers::db
