// What the rest of the agent tells the `processes` source: when the machine's use changes, and which
// processes are our tasks. So that source needs no wake-ups of its own on a quiet machine.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/file.hpp"
#include "reports/report.hpp"

namespace blomers::subagents {

/// The job of each task, by its first process.
using TaskJobs = std::map<int, std::string>;

/// A machine is busy if this many cores are in use.
constexpr double busy_cores = 0.5;

/// Safe to call from any thread.
class ProcessHints {
 public:
  ProcessHints();

  /// Takes a reading of any of the machine's resources.
  void note(const reports::Reading& reading, Instant now);
  /// An empty `job` says that the task has ended.
  void name_task(int pid, const std::string& job);

  /// Readable after a change, until `take_change`.
  const FileDescriptor& changes() const { return changes_; }
  void take_change() const;

  /// Whether processors or a disk are busy. Nothing if this agent does not measure the processors.
  std::optional<bool> is_busy() const;
  TaskJobs tasks() const;

 private:
  /// A moving average, so that a moment's work, such as a login, is no change however often we sample.
  struct Level {
    std::optional<double> mean;
    Instant updated;
    double signalled = 0;  ///< the mean at the last change that counted

    /// Gives the new mean.
    double add(double value, Instant now);
  };

  void signal_if_changed(Level& level, double least_change);

  FileDescriptor changes_;
  mutable std::mutex mutex_;
  Level cores_;
  Level memory_;
  Level disk_;
  TaskJobs tasks_;
};

}  // namespace blomers::subagents
