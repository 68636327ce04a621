// A source that blocks while it reads, and so is sampled by a thread of its own.
#pragma once

#include <poll.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reports/report.hpp"

namespace blomers::subagents {

class ProcessHints;

struct WatchTarget {
  enum class Kind { process, cgroup };

  std::string name;  ///< of the item in reports
  Kind kind = Kind::process;
  std::string match;  ///< a program's name, or a cgroup's path from the root of its hierarchy

  friend bool operator==(const WatchTarget&, const WatchTarget&) = default;
};

/// What sources are made from. When a setting changes, those that use it are made anew.
struct SourceOptions {
  std::filesystem::path root = "/";                 ///< holds proc/, sys/ and var/lib/dpkg/
  std::filesystem::path work_folder = "/var/tmp";   ///< storage marks the file system that holds it
  std::vector<std::filesystem::path> program_path;  ///< folders whose programs count as software
  std::vector<WatchTarget> watches;
  std::string statsd_listen;                    ///< HOST:PORT, for UDP
  std::filesystem::path boot_file;              ///< where the last boot's ID is kept; empty to keep none
  std::shared_ptr<ProcessHints> process_hints;  ///< may be null
};

/// Made, called and destroyed on one thread, whose stack is 256 KiB. Each resource's folder has a
/// `std::unique_ptr<Source> make_cpu_source(const SourceOptions&)`, and so on, in its source.hpp.
class Source {
 public:
  virtual ~Source() = default;

  /// Reads the resource; `now` is for rates. An exception makes a failed report with its message, and
  /// the source is tried again. A machine that lacks the resource gives the status `absent`.
  virtual reports::Reading sample(Instant now) = 0;

  /// When it wants to be sampled, if that may be before its interval is over. Asked before each wait.
  virtual std::optional<Instant> wanted_at() const { return std::nullopt; }

  /// Adds the descriptors that the thread polls between samples. Asked before each wait.
  virtual void add_poll_fds(std::vector<pollfd>& /*poll_fds*/) {}

  enum class Wake {
    ignore,  ///< it was dealt with, or was nothing
    sample,  ///< something came or went: sample now (at most four times a second)
    hurry    ///< contention: sample now, and go back to the shortest interval
  };

  /// One of the descriptors is ready. The source must drain it, or stop offering it.
  virtual Wake on_ready(const pollfd& /*poll_fd*/) { return Wake::sample; }
};

}  // namespace blomers::subagents
