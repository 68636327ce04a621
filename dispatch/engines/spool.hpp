// The folder that holds each attempt's record and logs, for one user on one machine.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "protocol/orders/order.hpp"
#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

/// How long records and logs are kept.
constexpr Seconds kept_for{30 * 86400};

/// The disk or the user's quota is full. The same call may succeed later.
class SpoolFull : public Error {
 public:
  using Error::Error;
};

/// The status of an attempt that has not started for that reason.
orders::Status waiting_for_room(const SpoolFull& full);

/// Its layout, which supervisor.sh shares:
///
///     id              a symbolic link, whose text is random
///     created         a line "KEY TOKEN TIME" for each job's folder made, and each node's spool seen
///     supervisors     each supervisor that lives has one byte of it locked
///     spare-...       empty logs, which a supervisor keeps for a moment
///     JOB/records     the journal of the job's attempts
///     JOB/ends        what the dispatchers here have seen end, on any node
///     JOB/7.out       the output of attempt 7, if it has any; likewise 7.err
///     JOB/7.stop      asks for attempt 7 to be stopped
///     JOB/work/       on a remote node, the copies of the job's files
///
/// A missing record shows that an attempt never started, unless it was deleted. A KEY that comes with a
/// second TOKEN in `created` shows when that happened.
class Spool {
 public:
  static constexpr std::string_view spare_prefix = "spare-";

  /// Makes it if need be, readable only by this user. An empty path means the user's usual one.
  explicit Spool(const std::filesystem::path& root);

  const std::filesystem::path& root() const { return root_; }
  /// Makes the spool again if it has been deleted, with the ID that it had.
  std::string id() const;

  std::string journal_path(const std::string& job_folder) const { return root_ / job_folder / "records"; }
  /// What the paths of the attempt's files start with.
  std::string stem_path(const orders::Order& order) const { return root_ / order.stem(); }
  /// Makes the job's folder and its empty journal, unless they are there. Throws SpoolFull or an Error.
  void prepare(const std::string& job_folder) const;
  /// Throws SpoolFull unless a small file can be written now.
  void require_room() const;

  /// Writes a file that stops the attempt, whichever supervisor has it or will have it. False if it cannot.
  bool ask_to_stop(const std::string& stem) const;
  bool is_asked_to_stop(const std::string& stem) const;

  /// Whether records of the job may have been deleted since `time`. Call `prepare` first.
  bool lost_records_since(const std::string& job_folder, Timestamp time) const;
  /// Remembers the ID of the spool on a remote node. Gives the time at which it last changed, if it has.
  std::optional<Timestamp> note_node(const std::string& node, const std::string& spool_id) const;
  /// All that `note_node` was given.
  std::set<std::string> nodes() const;

  /// Removes the jobs in whose folders nothing has been written for so long.
  void prune(Seconds age) const;

  /// Throws SpoolFull, or else an Error, for the write to `path` that has just set errno.
  [[noreturn]] void fail_write(const std::string& path) const;

 private:
  struct Creation {
    std::string token;
    std::optional<Timestamp> replaced;  ///< when it took the place of another token
  };

  bool note(std::string_view key, std::string_view token) const;
  Creation last_creation(std::string_view key) const;

  std::filesystem::path root_;
  mutable std::string id_;  ///< as last read
};

/// Where the task's command starts on a machine that sees the job's folder.
std::filesystem::path working_folder(const orders::Order& order);

/// For an attempt whose node lacks that folder.
std::string missing_folder_message(const orders::Order& order, const std::string& folder);

/// Tells the records of two attempts apart, should a restored scheduler give both the same number.
std::string fingerprint(const orders::Order& order);

}  // namespace blomers::dispatch
