#include "cli/backup/restore.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <utility>

#include "cli/backup/backup.hpp"
#include "cli/backup/draft_folder.hpp"
#include "core/file.hpp"
#include "core/process/system.hpp"
#include "db/history/file_name.hpp"
#include "db/history/store.hpp"
#include "db/scheduler/grant_store.hpp"
#include "db/scheduler/schema.hpp"
#include "db/scheduler/state_files.hpp"
#include "db/sqlite/database_files.hpp"
#include "wire/access/membership.hpp"

namespace blomers::cli {
namespace {

namespace fs = std::filesystem;

struct CheckedCopy {
  Restoration found;
  /// A scheduler's. It is kept open, since opening it reads every page.
  std::unique_ptr<db::Database> database;
};

CheckedCopy check_scheduler_state(const fs::path& copy) {
  auto database = std::make_unique<db::Database>(copy / db::scheduler_file_name, db::scheduler_schema(),
                                                 db::Durability::each_commit);
  const auto authority = db::GrantStore(*database).authority();
  if (!authority || tls::public_key_of(authority->first) != tls::read_holder(authority->second).public_key)
    throw InputError("it lacks the key of the pool's authority");
  const std::int64_t unfinished = database->number("SELECT count(*) FROM jobs WHERE ended IS NULL");
  return {{.made = db::read_backup_time(copy), .unfinished_jobs = unfinished}, std::move(database)};
}

/// Opens the copy as its service would. Errors name the backup's files.
CheckedCopy copy_and_check(const fs::path& backup, const fs::path& copy) {
  const bool is_scheduler = service_of(backup) == "scheduler";
  try {
    copy_state(backup, copy);
    if (is_scheduler) return check_scheduler_state(copy);
    wire::Membership::load(copy / wire::membership_file_name);
    const history::Store store(copy / db::history_file_name);
    return {};
  } catch (const Error& error) {
    if (const auto* store = dynamic_cast<const db::StoreError*>(&error);
        store != nullptr && store->fault() == db::StoreFault::full)
      throw;
    std::string cause = error.what();
    if (const std::size_t at = cause.find(copy.string()); at != std::string::npos)
      cause.replace(at, copy.string().size(), backup.string());
    throw InputError({backup.string()},
                     fmt::format("it cannot be restored, and nothing was changed: {}", cause));
  }
}

/// From a copy, since the replaced state is to stay as it is.
db::Salvage salvage_from(const fs::path& state, db::Database& restored) {
  const fs::path original = state / db::scheduler_file_name;
  const DraftFolder scratch(state);
  const fs::path later = scratch.path() / db::scheduler_file_name;
  std::error_code failure;
  if (!fs::copy_file(original, later, failure)) return {};
  fs::copy_file(db::side_file(original, "-wal"), db::side_file(later, "-wal"), failure);
  return db::salvage(restored, later);
}

void copy_owner_and_mode(const fs::path& from, const fs::path& folder) {
  struct stat wanted {};
  if (::stat(from.c_str(), &wanted) != 0) throw_errno("cannot read " + from.string());
  const auto give = [&](const fs::path& path) {
    if (::geteuid() == 0 && ::lchown(path.c_str(), wanted.st_uid, wanted.st_gid) != 0)
      throw_errno("cannot change the owner of " + path.string());
  };
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) give(entry.path());
  fs::permissions(folder, fs::status(from).permissions());
  give(folder);
}

FileDescriptor claim_stopped(const fs::path& state) {
  std::error_code ignored;
  fs::create_directories(state, ignored);
  if (::access(state.c_str(), W_OK) != 0) throw_errno("cannot write " + state.string());
  try {
    return claim_state_folder(state);
  } catch (const Error&) {
    throw InputError({state.string()}, "a service is using this folder; stop it first");
  }
}

}  // namespace

std::string_view service_of(const fs::path& backup) {
  if (!fs::is_directory(backup)) throw InputError({backup.string()}, "there is no such folder");
  if (fs::exists(backup / db::scheduler_file_name)) return "scheduler";
  if (fs::exists(backup / db::history_file_name) && !fs::exists(backup / db::backup_time_file_name))
    return "agent";
  throw InputError({backup.string()}, "it is not a whole backup, since it lacks a database");
}

Restoration check_backup(const fs::path& backup) {
  return copy_and_check(backup, DraftFolder(fs::temp_directory_path() / "blomers-backup").path()).found;
}

Restoration restore(const fs::path& backup, const fs::path& state) {
  const bool is_scheduler = service_of(backup) == "scheduler";
  const FileDescriptor claim = claim_stopped(state);
  const fs::path place = fs::canonical(state);
  if (*fs::canonical(backup).lexically_relative(place).begin() != "..")
    throw InputError({backup.string()}, "it is inside the state folder; move it out first");
  const bool has_state = !fs::is_empty(place);
  if (fs::exists(place / (is_scheduler ? "node-id" : db::scheduler_file_name)))
    throw InputError({state.string()}, "it is the folder of the other kind of service");

  const DraftFolder draft(place);
  CheckedCopy copy = copy_and_check(backup, draft.path());
  Restoration done = copy.found;
  if (is_scheduler) {
    done.salvage = salvage_from(place, *copy.database);
    copy.database.reset();
    if (!done.made) {  // a copy that was made in another way
      const fs::file_time_type written = fs::last_write_time(backup / db::scheduler_file_name);
      db::write_backup_time(
          draft.path(), std::chrono::floor<std::chrono::seconds>(std::chrono::file_clock::to_sys(written)));
    }
  }
  copy_owner_and_mode(place, draft.path());
  ::sync();
  // The copy first takes the name that the old state is to have, so that one exchange does the rest.
  const fs::path aside = fmt::format("{}.replaced-{}", place.string(), random_token(4));
  fs::rename(draft.path(), aside);
  if (::renameat2(AT_FDCWD, aside.c_str(), AT_FDCWD, place.c_str(), RENAME_EXCHANGE) != 0) {
    const std::string cause = errno_text(errno);
    throw Error(fmt::format("cannot replace {}: {}. The checked copy is {}; move its files there yourself",
                            place.string(), cause, aside.string()));
  }
  if (has_state) {
    done.replaced = aside;
  } else {
    fs::remove(aside);
  }
  return done;
}

}  // namespace blomers::cli
