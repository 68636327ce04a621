// Finds the services of this machine, and acts for its owner. These calls need no open session.
#pragma once

#include "gui/remote/session.hpp"

namespace blomers::gui {

/// Where this machine's services usually listen: schedulers, then agents.
std::vector<Address> usual_addresses();
/// The first that answers, or an empty address. A scheduler's Unix socket, on which it knows the user, is
/// preferred to its port.
void find_service(Session& session, std::vector<Address> candidates, Callback<Address> reply);

struct OwnerStatus {
  std::vector<NodeTask> tasks;
  QString pause;  ///< what follows "Paused"; empty if it is not
};

/// Calls `method`, which is "owner.status", "owner.pause" or "owner.resume", on the socket of this machine's
/// agent. `agent` names that agent, if it is not in the usual place.
void ask_as_owner(Session& session, const QString& agent, const std::string& method,
                  std::optional<Seconds> length, Callback<OwnerStatus> reply);

}  // namespace blomers::gui
