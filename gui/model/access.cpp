#include "gui/model/access.hpp"

#include <algorithm>

#include "gui/model/format.hpp"

namespace blomers::gui {
namespace {

const PeerState* most_trusting(const std::vector<PeerState>& peers) {
  const PeerState* best = nullptr;
  for (const PeerState& peer : peers) {
    if (peer.phase == PeerState::Phase::up && (best == nullptr || peer.role > best->role)) best = &peer;
  }
  return best;
}

}  // namespace

QString Address::title() const {
  if (!direct()) return "scheduler at " + server;
  return agents.size() == 1 ? "agent at " + agents.front() : counted(agents.size(), "agent");
}

bool Access::online() const {
  return most_trusting(peers) != nullptr;
}

bool Access::settled() const {
  return std::ranges::count(peers, PeerState::Phase::connecting, &PeerState::phase) == 0;
}

QString Access::identity() const {
  const PeerState* const peer = most_trusting(peers);
  if (peer == nullptr) return {};
  return QString("%1 (%2)").arg(peer->user.isEmpty() ? "anonymous" : peer->user, to_qt(name_of(peer->role)));
}

QString Access::trouble() const {
  const auto down = std::ranges::find(peers, PeerState::Phase::down, &PeerState::phase);
  if (down == peers.end()) return online() ? refusal(wire::Role::reader, "see this pool") : QString();
  const auto others = std::ranges::count(peers, PeerState::Phase::down, &PeerState::phase) - 1;
  const QString service = address.direct() ? "agent" : "scheduler";
  const QString who = QString("the %1 at %2").arg(service, down->address) +
                      (others > 0 ? " and " + counted(others, "other") : "");
  if (down->was_up)
    return QString("Lost %1: %2. Showing the last known values, and trying again.").arg(who, down->cause);
  return QString("Cannot reach %1: %2. Check the address and that blomers-%3 runs there. Trying again.")
      .arg(who, down->cause, service);
}

QString Access::refusal(wire::Role needed, const QString& deed) const {
  const PeerState* const peer = most_trusting(peers);
  if (peer == nullptr) return QString("You cannot %1 while there is no connection.").arg(deed);
  if (peer->role >= needed) return {};
  const QString remedy = address.direct() ? "Connect to the agent's control.sock as root or as its own user."
                                          : "Connect to the scheduler's control.sock, or with a token.";
  return QString("To %1 you need the role %2, and you are %3. %4")
      .arg(deed, to_qt(name_of(needed)), identity(), remedy);
}

}  // namespace blomers::gui
