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
  /// Whether it is a scheduler's port on this machine.
  bool is_loopback() const;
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

/// Whether the site would survive the loss of its scheduler.
struct Standby {
  enum class State { unknown, none, in_step, at_risk };

  State state = State::unknown;
  QString summary;  ///< a few words
  QString detail;

  friend bool operator==(const Standby&, const Standby&) = default;
};

/// What a scheduler says of itself.
struct ServiceInfo {
  QString control_socket;
  QStringList faults;
  Standby standby;

  friend bool operator==(const ServiceInfo&, const ServiceInfo&) = default;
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
