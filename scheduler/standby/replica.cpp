#include "scheduler/standby/replica.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/clock.hpp"
#include "core/log.hpp"
#include "db/scheduler/schema.hpp"
#include "db/sqlite/changes.hpp"
#include "db/sqlite/database_files.hpp"

namespace blomers::standby {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view incoming_name = "incoming-copy";
constexpr std::string_view replaced_prefix = "replaced-";

Timestamp last_written(const fs::path& database) {
  std::time_t latest = 0;
  for (const fs::path& file : {database, db::side_file(database, "-wal")}) {
    if (struct stat status{}; ::stat(file.c_str(), &status) == 0 && status.st_size > 0)
      latest = std::max(latest, status.st_mtime);
  }
  return from_unix_seconds(static_cast<double>(latest));
}

void sync_folder(const fs::path& folder) {
  const FileDescriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened || ::fsync(opened.get()) != 0) throw_errno("cannot write " + folder.string());
}

}  // namespace

Replica::Replica(std::filesystem::path folder)
    : folder_(std::move(folder)), changed_(last_written(folder_ / db::scheduler_file_name)) {
  remove_database(folder_ / incoming_name);
  database();
}

db::Database& Replica::database() {
  if (!database_) {
    database_.emplace(folder_ / db::scheduler_file_name, db::scheduler_schema(), db::Durability::each_commit);
    applier_.emplace(*database_);
  }
  return *database_;
}

std::set<std::string> Replica::apply(Position position, std::string_view bytes) {
  // If anything fails, only a new copy helps.
  const std::string log = std::exchange(log_id_, "");
  if (log.empty() || position != received()) throw Error("the standby has lost its place in the log");
  unfinished_ += bytes;
  std::string_view rest = unfinished_;
  std::vector<std::string_view> whole;
  while (const std::optional<std::string_view> changes = db::take_part(rest)) whole.push_back(*changes);
  std::set<std::string> tables;
  if (!whole.empty()) {
    database().transaction([&] {
      for (const std::string_view changes : whole) tables.merge(applier_->apply(changes));
    });
    stored_ += unfinished_.size() - rest.size();
    std::string(rest).swap(unfinished_);
    changed_ = system_clock().utc();
  }
  log_id_ = log;
  return tables;
}

void Replica::take_part_of_copy(std::uint64_t offset, std::string_view bytes) {
  const fs::path file = folder_ / incoming_name;
  if (offset == 0) {
    remove_database(file);
    incoming_ = FileDescriptor(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!incoming_) throw_errno("cannot write " + file.string());
    incoming_size_ = 0;
  }
  if (!incoming_ || offset != incoming_size_) throw Error("a part of the copy is missing");
  if (!write_all(incoming_.get(), bytes)) {
    const std::string cause = errno_text(errno);
    incoming_ = {};
    remove_database(file);
    throw Error(fmt::format("cannot write {}: {}", file.string(), cause));
  }
  incoming_size_ += bytes.size();
}

void Replica::install_copy(std::uint64_t size, std::string log_id, Position position, bool keep_replaced) {
  const fs::path copy = folder_ / incoming_name;
  const fs::path file = folder_ / db::scheduler_file_name;
  const std::shared_ptr<void> clean_up(nullptr, [&](void*) { remove_database(copy); });
  if (!incoming_ || size != incoming_size_) throw Error("a part of the copy is missing");
  if (::fsync(std::exchange(incoming_, {}).get()) != 0) throw_errno("cannot write " + copy.string());
  { const db::Database checked(copy, db::scheduler_schema(), db::Durability::each_commit); }
  log_id_.clear();
  applier_.reset();
  database_.reset();
  // The old log would be played into the new file.
  if (fs::exists(db::side_file(file, "-wal"))) throw Error("another program has " + file.string() + " open");
  if (keep_replaced) keep_replaced_state(folder_);
  fs::rename(copy, file);
  sync_folder(folder_);
  database();
  log_id_ = std::move(log_id);
  stored_ = position;
  unfinished_.clear();
  changed_ = system_clock().utc();
}

void keep_replaced_state(const std::filesystem::path& folder) {
  const fs::path kept = folder / (std::string(replaced_prefix) + format_timestamp(system_clock().utc()));
  fs::create_directory(kept);
  fs::create_hard_link(folder / db::scheduler_file_name, kept / db::scheduler_file_name);
  sync_folder(kept);
  log::warning("the state that was here may hold jobs that the primary lacks, and is kept in {}",
               kept.string());
}

std::vector<std::string> replaced_state_warnings(const std::filesystem::path& folder) {
  std::vector<std::string> warnings;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(replaced_prefix)) {
      warnings.push_back(
          fmt::format("{} may hold jobs that the primary lacks; submit those again, and delete the folder",
                      entry.path().string()));
    }
  }
  return warnings;
}

void remove_database(const std::filesystem::path& file) {
  std::error_code ignored;
  for (const std::string_view ending : db::side_file_endings)
    fs::remove(db::side_file(file, ending), ignored);
  fs::remove(file, ignored);
}

}  // namespace blomers::standby
