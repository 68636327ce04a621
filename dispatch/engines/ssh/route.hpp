// How a node is reached with OpenSSH, and where our files lie on it.
#pragma once

#include <string>
#include <vector>

namespace blomers::dispatch {

struct Route {
  std::string node;     ///< a host's name, or an alias in the user's settings
  std::string config;   ///< a file to read in place of the user's own
  std::string control;  ///< the socket of the connection that is shared, if there is one

  /// ssh's command line. `command` must mean the same to every login shell; all that varies goes to
  /// its input. Throws an Error if the node's name cannot be a host's.
  std::vector<std::string> command_line(const std::string& command, bool master = false) const;

  /// A shell expression for the spool on the node. Nodes that share a home each have their own.
  std::string spool() const;
  /// Likewise, for where a job's files are copied to.
  std::string work_folder(const std::string& job_folder) const;
};

}  // namespace blomers::dispatch
