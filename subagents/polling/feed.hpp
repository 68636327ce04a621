// Receives the readings of one resource of one node, from the kernel or from an SNMP device.
#pragma once

#include "reports/report.hpp"

namespace blomers::subagents {

/// Called by one thread at a time. It never waits for a disk or a socket.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Takes a reading, good or bad, that took `duration` to make. Gives the time until the next is due.
  virtual Seconds deliver(reports::Reading reading, Seconds duration) = 0;

  /// Contention was signalled, so the next interval is the shortest.
  virtual void hurry() {}
};

/// A node's feeds, which outlive whoever polls for them; null for a resource that is not wanted.
using Feeds = reports::PerResource<Feed*>;

}  // namespace blomers::subagents
