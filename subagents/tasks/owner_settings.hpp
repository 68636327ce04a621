// What a node's owner has set: who that is, and when guest tasks must give way.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/owner_state.hpp"

namespace blomers::agent {

/// The two times are those of HTCondor's policy for desktops.
struct OwnerSettings {
  std::vector<std::string> users;  ///< who may pause the node from anywhere
  bool dedicated = false;
  std::vector<reports::Pause::Cause> pause_on;
  Seconds quiet_time{300};
  std::optional<Seconds> move_after = Seconds{600};
  double least_memory = 0.1;  ///< the available share below which memory is short
  std::string cgroup = "/blomers.slice";
};

}  // namespace blomers::agent
