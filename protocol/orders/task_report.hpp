// What a supervisor tells its node's agent about one attempt, and the agent passes on to the scheduler.
#pragma once

#include <string>

#include "protocol/orders/status.hpp"

namespace blomers::orders {

struct TaskReport {
  std::string attempt;  ///< its stem
  Status status;
  int cores = 1;
  int pid = 0;  ///< of its first process, as its supervisor sees it; 0 if not known
  /// Its end frees its cores, but a dispatcher must still fetch its files or run its post script.
  bool needs_dispatcher = false;
  std::string epoch;  ///< as in its order, by which the agent knows which scheduler gave it
  std::string job;    ///< its name, for the node's owner; may be cut short
  std::string task;   ///< likewise
};

}  // namespace blomers::orders
