// What commands do to the spool on a node. These block, and ssh tells of its own troubles on standard error.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "dispatch/engines/ssh/route.hpp"

namespace blomers::dispatch {

/// Copies the file `name` of the node's spool from `offset` on, and gives the number of bytes. Calls
/// `before` first if there are any.
std::int64_t copy_remote_log(const Route& route, const std::string& name, std::int64_t offset, int descriptor,
                             const std::function<void()>& before);

/// The last `size` of the file `name` of the node's spool; nothing if the node cannot be reached.
std::optional<std::string> end_of_remote_log(const Route& route, const std::string& name, Bytes size);

struct CleanRules {
  Seconds older_than;    ///< nothing in a job's folder may have changed for so long
  bool force = false;    ///< also those with files in their work folders, or with attempts that have no end
  bool dry_run = false;  ///< remove nothing
};

struct OldFolder {
  enum class State { removed, has_files, unfinished };

  State state = State::removed;
  Bytes size;
  std::string path;
};

/// Removes the folders of old jobs, and lists them with those that it left. Throws an Error.
std::vector<OldFolder> clean_remote_spool(const Route& route, const CleanRules& rules);

}  // namespace blomers::dispatch
