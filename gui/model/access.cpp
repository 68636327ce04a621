#include "gui/model/access.hpp"

#include <algorithm>

#include "gui/model/format.hpp"

namespace blomers::gui {
namespace {

const ConnectionState* most_privileged(const std::vector<ConnectionState>& connections) {
  const ConnectionState* best = nullptr;
  for (const ConnectionState& connection : connections) {
    if (connection.phase == ConnectionState::Phase::up && (best == nullptr || connection.role > best->role))
      best = &connection;
  }
  return best;
}

}  // namespace

bool Address::is_loopback() const {
  return server.startsWith("127.") || server.startsWith("[::1]") || server.section(':', 0, 0) == "localhost";
}

QString Address::title() const {
  if (!direct()) return "scheduler at " + server;
  return agents.size() == 1 ? "agent at " + agents.front() : counted(agents.size(), "agent");
}

bool Access::online() const {
  return most_privileged(connections) != nullptr;
}

bool Access::settled() const {
  return std::ranges::count(connections, ConnectionState::Phase::connecting, &ConnectionState::phase) == 0;
}

QString Access::user() const {
  const ConnectionState* const connection = most_privileged(connections);
  return connection != nullptr ? connection->user : QString();
}

bool Access::has_role(wire::Role role) const {
  const ConnectionState* const connection = most_privileged(connections);
  return connection != nullptr && connection->role >= role;
}

QString Access::identity() const {
  const ConnectionState* const connection = most_privileged(connections);
  if (connection == nullptr) return {};
  return QString("%1 (%2)").arg(connection->user.isEmpty() ? "anonymous" : connection->user,
                                to_qt(name_of(connection->role)));
}

QString Access::problem() const {
  const auto down = std::ranges::find(connections, ConnectionState::Phase::down, &ConnectionState::phase);
  if (down == connections.end()) return online() ? refusal(wire::Role::reader, "see this pool") : QString();
  const auto others =
      std::ranges::count(connections, ConnectionState::Phase::down, &ConnectionState::phase) - 1;
  const QString service = address.direct() ? "agent" : "scheduler";
  const QString who = QString("the %1 at %2").arg(service, down->address) +
                      (others > 0 ? " and " + counted(others, "other") : "");
  if (down->was_up)
    return QString("Lost %1: %2. Showing the last known values, and trying again.").arg(who, down->cause);
  return QString("Cannot reach %1: %2. Check the address and that blomers-%3 runs there. Trying again.")
      .arg(who, down->cause, service);
}

QString Access::refusal(wire::Role needed, const QString& action) const {
  const ConnectionState* const connection = most_privileged(connections);
  if (connection == nullptr) return QString("You cannot %1 while there is no connection.").arg(action);
  if (connection->role >= needed) return {};
  const QString remedy = address.direct() ? "Connect to the agent's control.sock as root or as its own user."
                                          : "Connect to the scheduler's control.sock, or with a token.";
  return QString("To %1 you need the role %2, and you are %3. %4")
      .arg(action, to_qt(name_of(needed)), identity(), remedy);
}

}  // namespace blomers::gui
