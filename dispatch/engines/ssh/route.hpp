// How a node is reached with OpenSSH, and where our files lie on it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace blomers::dispatch {

struct SshSettings {
  std::string config;  ///< a file to read in place of the user's own
  Seconds lost_after;  ///< a node that cannot be reached for so long has lost its attempts
  /// Whether files that no task names may come back. Another site's nodes are not trusted with that.
  bool accept_new_files = true;
};

struct Route {
  std::string node;     ///< a host's name, or an alias in the user's settings
  std::string config;   ///< a file to read in place of the user's own
  std::string control;  ///< the socket of the connection that is shared, if there is one

  /// ssh's command line. `command` must mean the same to every login shell; all that varies goes to
  /// its input. Throws an Error if the node's name cannot be a host's.
  std::vector<std::string> command_line(const std::string& command, bool master = false) const;
  /// A pipeline for our own shell that runs `script` on the node, and gives its output without what the
  /// login shell prints. If the script fails, our shell is killed.
  std::string pipeline(const std::string& script) const;

  /// A shell expression for the spool on the node. Nodes that share a home each have their own.
  std::string spool() const;
  /// Likewise, for where a job's files are copied to.
  std::string work_folder(const std::string& job_folder) const;
};

/// Whether ssh's errors tell of a wrong key or name, and not of an outage. OpenSSH does not translate them.
bool is_refusal(std::string_view errors);

}  // namespace blomers::dispatch
