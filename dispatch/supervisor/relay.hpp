// Joins a dispatcher, on standard input and output, to the supervisor of a spool, and starts that if need be.
#pragma once

#include "core/file.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// A connection to the spool's supervisor.
struct SupervisorSockets {
  FileDescriptor client;
  // If there is none yet, the new one needs these.
  FileDescriptor server;
  FileDescriptor listener;  ///< closed if its address is taken: it then serves this client alone
};

/// Tasks inherit limits, priority, groups, cgroups and namespaces from their supervisor, and must get their
/// dispatcher's. So dispatchers share a supervisor only if they agree in all of these.
SupervisorSockets connect_to_supervisor(const Spool& spool);

/// Sends our environment, and then copies bytes both ways until either side closes.
void relay(const FileDescriptor& supervisor);

/// Whether the kernel vouches that this process's user is at the other end.
bool is_own_user(const FileDescriptor& socket);

}  // namespace blomers::dispatch
