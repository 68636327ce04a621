// What a node's agent tells its scheduler of the node's owner.
#pragma once

#include <optional>
#include <string>

#include "core/clock.hpp"

namespace blomers::reports {

/// While it lasts, the node's tasks are frozen and it takes no new ones.
struct Pause {
  enum class Cause { request, hours, desktop, terminal, memory, battery };

  Cause cause = Cause::request;
  std::string by;  ///< the user who asked for it, or who uses the machine; may be empty
  Timestamp since;
  std::optional<Timestamp> until;  ///< if its end is known

  friend bool operator==(const Pause&, const Pause&) = default;
};

struct OwnerState {
  bool dedicated = false;  ///< nobody sits at the node, so tasks there need not yield
  std::string cgroup;      ///< under which each user's tasks may have cgroups; empty for none
  std::optional<Pause> pause;
  /// The share of all processors that work of normal priority has used in the last few seconds.
  double load = 0;

  friend bool operator==(const OwnerState&, const OwnerState&) = default;
};

}  // namespace blomers::reports
