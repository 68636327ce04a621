// What the window is connected to, the state of each connection, and what the user may do.
#pragma once

#include <QStringList>
#include <vector>

#include "wire/net/identity.hpp"

namespace blomers::gui {

/// A scheduler, or else some agents.
struct Address {
  QString server;
  QStringList agents;
  QString token;  ///< a secret: never shown or remembered

  bool empty() const { return server.isEmpty() && agents.isEmpty(); }
  bool direct() const { return !agents.isEmpty(); }
  /// "scheduler at lyon:7471", "agent at n1:7470", "3 agents".
  QString title() const;
};

struct ConnectionState {
  enum class Phase { connecting, up, down };

  QString address;
  Phase phase = Phase::connecting;
  QString cause;  ///< why it is down
  bool was_up = false;
  QString user;  ///< empty if anonymous
  wire::Role role = wire::Role::unprivileged;

  friend bool operator==(const ConnectionState&, const ConnectionState&) = default;
};

struct Access {
  Address address;
  std::vector<ConnectionState> connections;

  /// Whether any service is connected.
  bool online() const;
  /// Whether every connection has succeeded or failed.
  bool settled() const;
  /// Empty if anonymous.
  QString user() const;
  bool has_role(wire::Role role) const;
  /// "ada (admin)". With several agents, the highest role that one of them gives.
  QString identity() const;
  /// What is wrong with the connection, and what to do; empty if nothing is.
  QString problem() const;
  /// Why the user cannot do `action` ("submit jobs"), which takes the role `needed`; empty if they can.
  QString refusal(wire::Role needed, const QString& action) const;
};

}  // namespace blomers::gui
