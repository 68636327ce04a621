#include "cli/backup/backup.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "cli/backup/draft_folder.hpp"
#include "core/clock.hpp"
#include "core/error.hpp"
#include "db/scheduler/schema.hpp"
#include "db/scheduler/state_files.hpp"
#include "db/sqlite/database_files.hpp"

namespace blomers::cli {
namespace {

namespace fs = std::filesystem;

}  // namespace

int copy_state(const fs::path& from, const fs::path& to) {
  int files = 0;
  std::set<fs::path> databases;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path copy = to / entry.path().lexically_relative(from);
    if (entry.is_symlink() || entry.path().filename() == db::pair_file_name) continue;
    if (entry.is_directory()) fs::create_directory(copy);
    if (!entry.is_regular_file()) continue;
    // SQLite folds a database's side files into its copy.
    if (const std::optional<fs::path> database = db::database_of(entry.path())) {
      if (!databases.insert(*database).second) continue;
      db::copy_database(*database, copy.parent_path() / database->filename());
      fs::permissions(copy.parent_path() / database->filename(), fs::status(*database).permissions());
    } else if (std::error_code failure; !fs::copy_file(entry.path(), copy, failure)) {
      if (failure == std::errc::no_such_file_or_directory) continue;  // rotated away meanwhile
      throw Error(fmt::format("cannot copy {}: {}", entry.path().string(), failure.message()));
    }
    ++files;
  }
  return files;
}

int back_up(const fs::path& state, const fs::path& target) {
  if (!fs::is_directory(state))
    throw InputError({state.string()}, "there is no such state folder on this machine");
  if (fs::exists(target) && !(fs::is_directory(target) && fs::is_empty(target))) {
    throw InputError({target.string()}, "it exists already; name a new folder");
  }
  const fs::path place = fs::weakly_canonical(fs::absolute(target) / "").parent_path();
  if (*place.lexically_relative(fs::canonical(state)).begin() != "..") {
    throw InputError({target.string()}, "it is inside the state folder; name a folder outside");
  }
  fs::create_directories(place.parent_path());
  const DraftFolder draft(place);
  const Timestamp begun = system_clock().utc();
  const int files = copy_state(state, draft.path());
  if (fs::exists(draft.path() / db::scheduler_file_name)) db::write_backup_time(draft.path(), begun);
  ::sync();
  fs::rename(draft.path(), place);
  return files;
}

}  // namespace blomers::cli
