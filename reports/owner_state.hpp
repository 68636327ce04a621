// What a node's agent tells its scheduler of the node's owner.
#pragma once

#include <optional>
#include <string>

#include "core/clock.hpp"
#include "core/json_fwd.hpp"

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

/// The share of a node's processors that was used in the last few seconds.
struct LatestLoad {
  double all = 0;
  double normal = 0;  ///< without niced work, such as tasks that yield

  friend bool operator==(const LatestLoad&, const LatestLoad&) = default;
};

struct OwnerState {
  bool dedicated = false;  ///< nobody sits at the node, so tasks there need not yield
  std::string cgroup;      ///< under which each user's tasks may have cgroups; empty for none
  std::optional<Pause> pause;
  LatestLoad load;

  friend bool operator==(const OwnerState&, const OwnerState&) = default;
};

std::string_view name_of(Pause::Cause cause);
std::optional<Pause::Cause> parse_pause_cause(std::string_view name);

/// What follows "is paused": "by ada until 2027-01-31 19:00:00". Safe for a terminal.
std::string describe(const Pause& pause);

Json pause_json(const Pause& pause);
Json owner_json(const OwnerState& state);
// These two leave out what is missing, of a wrong type or absurd, since an agent may send anything.
std::optional<Pause> pause_in(const Json& json);
OwnerState owner_state_in(const Json& json);

}  // namespace blomers::reports
