// The two files that a task's output and errors go to. They stay in the spool only if it writes something.
#pragma once

#include <array>
#include <string>

#include "core/file.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// The task writes to them itself, so it needs no descriptor of the supervisor's and can outlive it.
class TaskLogs {
 public:
  static constexpr std::array<const char*, 2> endings{".out", ".err"};

  /// `stem` is what their paths start with.
  explicit TaskLogs(std::string stem) : stem_(std::move(stem)) {}

  /// Makes both, with disk space set aside for their first lines. Throws SpoolFull or an Error.
  std::array<FileDescriptor, 2> open(const Spool& spool) const;
  /// Of both together.
  Bytes size() const;
  /// Once the task has ended: removes an empty one, and cuts the others to `limit`. Gives a warning, or
  /// nothing.
  std::string finish(Bytes limit) const;

 private:
  std::string stem_;
};

}  // namespace blomers::dispatch
