#include "db/scheduler/state_files.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/file.hpp"
#include "core/text.hpp"
#include "db/scheduler/schema.hpp"

namespace blomers::db {

void write_backup_time(const std::filesystem::path& folder, Timestamp made) {
  replace_file(folder / backup_time_file_name, fmt::format("{:.0f}\n", std::floor(unix_seconds(made))));
}

std::optional<Timestamp> read_backup_time(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / backup_time_file_name;
  if (!std::filesystem::exists(file)) return std::nullopt;
  const std::optional<double> seconds = parse_number<double>(trim(read_file(file, kibibytes(1))));
  return seconds ? std::optional(from_unix_seconds(*seconds)) : std::nullopt;
}

}  // namespace blomers::db
