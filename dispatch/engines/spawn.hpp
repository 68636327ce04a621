// Starts a program in a session of its own, with none of our descriptors or signal settings.
// Poco::Process cannot do this: its children stay in our session, where a closed terminal would end them,
// and inherit our blocked and ignored signals.
#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

namespace blomers::dispatch {

struct Spawn {
  std::vector<std::string> arguments;
  std::array<int, 3> streams{-1, -1, -1};  ///< its input, output and errors; -1 for /dev/null
  std::string program;                     ///< if not the first argument
  std::string directory;                   ///< if not ours
  std::vector<std::string> environment;    ///< "NAME=value", each in place of ours of that name
};

/// The whole environment that it would get. The entries point into `what`, or into our own.
std::vector<const char*> environment_of(const Spawn& what);

/// Throws an Error.
pid_t spawn(const Spawn& what);

/// A status from wait() as a shell gives it: 128 plus the signal, if one ended the process.
int exit_status(int raw);

}  // namespace blomers::dispatch
