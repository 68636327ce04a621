// blomers backup: copies a service's state folder while the service runs.
#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <set>

#include "cli/commands/commands.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "db/scheduler/schema.hpp"
#include "db/sqlite/database.hpp"
#include "db/sqlite/database_files.hpp"

namespace blomers::cli {
namespace {

namespace fs = std::filesystem;

void copy_sound_database(const fs::path& from, const fs::path& to) {
  try {
    db::copy_database(from, to);
  } catch (const db::StoreError& error) {
    if (error.fault() != db::StoreFault::damaged) throw;
    throw Error(
        fmt::format("{}. No backup was made. Keep the earlier ones: stop the service, move its state folder "
                    "away, and put the latest in its place",
                    error.what()));
  }
  fs::permissions(to, fs::status(from).permissions());
}

int copy_state(const fs::path& from, const fs::path& to) {
  int files = 0;
  std::set<fs::path> databases;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path copy = to / entry.path().lexically_relative(from);
    if (entry.is_symlink()) continue;
    if (entry.is_directory()) fs::create_directory(copy);
    if (!entry.is_regular_file()) continue;
    // SQLite folds a database's side files into its copy.
    if (const std::optional<fs::path> database = db::database_of(entry.path())) {
      if (!databases.insert(*database).second) continue;
      copy_sound_database(*database, copy.parent_path() / database->filename());
    } else if (std::error_code failure; !fs::copy_file(entry.path(), copy, failure)) {
      if (failure == std::errc::no_such_file_or_directory) continue;  // rotated away meanwhile
      throw Error(fmt::format("cannot copy {}: {}", entry.path().string(), failure.message()));
    }
    ++files;
  }
  return files;
}

/// The copy gets its name only once it is whole.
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
  const fs::path partial = place.string() + ".partial-" + random_token(4);
  try {
    fs::create_directories(partial);
    fs::permissions(partial, fs::perms::owner_all);
    const Timestamp begun = system_clock().utc();
    const int files = copy_state(state, partial);
    if (fs::exists(partial / db::scheduler_file_name))
      replace_file(partial / db::backup_time_file_name,
                   fmt::format("{:.0f}\n", std::floor(unix_seconds(begun))));
    ::sync();
    fs::rename(partial, place);
    return files;
  } catch (const std::exception&) {
    std::error_code ignored;
    fs::remove_all(partial, ignored);
    throw;
  }
}

}  // namespace

void add_backup(Session& session) {
  struct Options {
    std::string target;
    std::string state;
  };
  const auto options = std::make_shared<Options>();
  session
      .command("backup",
               "Copy a running service's state; run it on that machine, as root or the service's user")
      .argument("FOLDER", options->target, "A new folder; to restore, make it the service's state folder")
      .option("--state-dir", "DIR", options->state,
              "The state folder of an agent or a scheduler (default: the scheduler's)")
      .example("sudo blomers backup /var/backups/blomers-monday")
      .action([options, &session] {
        fs::path state = options->state;
        if (state.empty())
          state = fs::path(required_member<std::string>(session.scheduler().call("service.info"),
                                                        "control_socket"))
                      .parent_path();
        const int files = back_up(state, options->target);
        if (!session.print_if_json({{"from", state}, {"to", options->target}, {"files", files}})) {
          fmt::print("Copied {} to {}.\n", printable(state.string()), printable(options->target));
        }
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
