// Records that are files of one attempt: those of supervisor.sh and batch jobs, and those of release 0.1.0.
#pragma once

#include <optional>
#include <string>

#include "dispatch/engines/spool.hpp"
#include "dispatch/supervisor/records/record.hpp"

namespace blomers::dispatch {

/// They need no lock, so they work on every shared file system.
///
///     7.claim    "PID BOOT FINGERPRINT"; whoever creates it starts the attempt
///     7.status   its latest status line
///     7.end      its last status line
///     7.record   of release 0.1.0: a boot's ID and a status line, locked while it runs
class AttemptFiles {
 public:
  /// `spool` must outlive it.
  AttemptFiles(const Spool& spool, const orders::Order& order);

  /// On the machine that runs the attempt.
  std::optional<Record> find() const;
  /// From any machine: its end, or else its latest status.
  std::optional<orders::Status> read() const;
  bool is_claimed() const;
  /// Makes a network file system show files that another machine has just made.
  void refresh() const;
  /// Removes those of another task that had the same attempt's number.
  void discard_if_stale() const;

  /// False if another supervisor has claimed it. Throws SpoolFull or an Error.
  bool claim() const;
  /// False, with errno set, if it cannot.
  bool write(const orders::Status& status) const;

 private:
  std::optional<Record> find_claimed() const;
  std::optional<Record> find_released() const;

  const Spool& spool_;
  std::string stem_;
  std::string fingerprint_;
};

}  // namespace blomers::dispatch
