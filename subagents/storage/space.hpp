// Reads the sizes of file systems, without blocking for long on one that does not answer.
#pragma once

#include <sys/statvfs.h>

#include <memory>
#include <string>
#include <vector>

#include "reports/values.hpp"

namespace blomers::subagents::kernel {

struct Space {
  reports::Status status = reports::Status::stale;
  reports::Size total;
  reports::Size available;
  reports::Size used;
  reports::Count inodes;
  reports::Count inodes_available;
};

/// The figures that `df` shows.
Space space_from(const struct statvfs& answer);

/// Blocks for as long as the file system does.
Space read_space(const std::string& path);

/// Asks from other threads, one for each server. A call to a dead server cannot be cancelled,
/// so that mount is not asked again until it answers, and the threads that wait are limited in number.
class RemoteSpace {
 public:
  struct Request {
    std::string id;  ///< of the file system, so that a new mount in a dead one's place is asked afresh
    std::string path;
    std::string server;
  };

  static constexpr Seconds timeout{0.5};
  static constexpr int most_threads_a_server = 4;
  static constexpr int most_threads = 64;

  RemoteSpace();

  /// The answers, in order. One that took longer than `timeout` is stale, with the last known sizes.
  std::vector<Space> ask(const std::vector<Request>& requests);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;  ///< with the threads, which may outlive this
};

}  // namespace blomers::subagents::kernel
