// The processes that descend from this one, which must be a subreaper so that none can leave.
#pragma once

#include <sys/types.h>

#include <unordered_set>
#include <vector>

#include "core/units.hpp"

namespace blomers::dispatch {

struct Descendants {
  std::vector<pid_t> ids;
  Seconds cpu{0};  ///< theirs, and that of those they have waited for
  Bytes resident;
};

class ProcessTree {
 public:
  Descendants scan();

 private:
  std::unordered_set<pid_t> unrelated_;  ///< at the last scan; they are not read again
};

/// The memory of these processes with each shared page counted once. Slower to read than `resident`.
Bytes proportional_memory(const Descendants& tree);

Bytes own_peak_memory();

/// Sends a signal to every descendant.
void signal_tree(int number);

}  // namespace blomers::dispatch
