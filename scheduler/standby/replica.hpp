// The standby's copy of the scheduler's database: takes a whole copy, and then the log of changes.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "core/file.hpp"
#include "db/sqlite/change_applier.hpp"
#include "scheduler/standby/pairing/backlog.hpp"

namespace blomers::standby {

/// Its methods throw an Error, and the database is then as it was.
class Replica {
 public:
  explicit Replica(std::filesystem::path folder);

  db::Database& database();
  /// Names the copy that it continues; empty if it needs a new one.
  const std::string& log_id() const { return log_id_; }
  Position received() const { return stored_ + unfinished_.size(); }
  /// The end of the last whole change, which is on disk.
  Position stored() const { return stored_; }
  /// When it last changed, also before this process.
  Timestamp changed() const { return changed_; }

  /// Takes the next bytes of the log, which start at `position`. Gives the tables that changed.
  std::set<std::string> apply(Position position, std::string_view bytes);

  /// An `offset` of 0 begins a new copy.
  void take_part_of_copy(std::uint64_t offset, std::string_view bytes);
  /// Checks the copy, and puts it in place. No other connection to the database may be open.
  void install_copy(std::uint64_t size, std::string log_id, Position position, bool keep_replaced);

 private:
  std::filesystem::path folder_;
  std::optional<db::Database> database_;
  std::optional<db::ChangeApplier> applier_;
  std::string log_id_;
  Position stored_ = 0;
  std::string unfinished_;
  Timestamp changed_;
  FileDescriptor incoming_;
  std::uint64_t incoming_size_ = 0;
};

/// Keeps the folder's database, which must be closed, in a new folder inside it, and logs that.
void keep_replaced_state(const std::filesystem::path& folder);
/// One for each such folder.
std::vector<std::string> replaced_state_warnings(const std::filesystem::path& folder);
/// With SQLite's files beside it.
void remove_database(const std::filesystem::path& file);

}  // namespace blomers::standby
