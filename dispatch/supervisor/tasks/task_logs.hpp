// The two files that a task's output and errors go to. They stay in the spool only if it writes something.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// Empty logs that are kept for the next tasks, since to rename one costs half as much as to make one,
/// set space aside for it and delete it.
class SpareLogs {
 public:
  explicit SpareLogs(const Spool& spool);
  SpareLogs(const SpareLogs&) = delete;
  SpareLogs& operator=(const SpareLogs&) = delete;
  ~SpareLogs() { clear(); }

  /// Takes the file away from `path`.
  void keep(const std::string& path);
  /// Moves one to `path`, unless there is none or `path` exists.
  FileDescriptor take(const std::string& path);
  void clear();

 private:
  std::string prefix_;
  std::vector<std::string> paths_;
};

/// The task writes to them itself, so it needs no descriptor of the supervisor's and can outlive it.
class TaskLogs {
 public:
  static constexpr std::array<const char*, 2> endings{".out", ".err"};

  /// `stem` is what their paths start with.
  explicit TaskLogs(std::string stem) : stem_(std::move(stem)) {}

  /// Makes both, with disk space set aside for their first lines. Throws SpoolFull or an Error.
  std::array<FileDescriptor, 2> open(const Spool& spool, SpareLogs& spares) const;
  /// Of both together.
  Bytes size() const;
  /// Once the task has ended: removes an empty one, and cuts the others to `limit`. Gives a warning, or
  /// nothing.
  std::string finish(Bytes limit, SpareLogs& spares) const;

 private:
  std::string stem_;
};

}  // namespace blomers::dispatch
