// An AgentX session with snmpd: connects, registers, answers requests, sends notifications and reconnects.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "core/clock.hpp"
#include "subagents/agentx/master_socket.hpp"
#include "subagents/agentx/served_mib.hpp"

namespace blomers::snmp {

/// While it is joined it has no timer: a master that ends closes the socket, and one that is stuck
/// needs nothing from us.
class AgentxSession {
 public:
  /// `mib` must outlive it. Throws an InputError for a bad name of a socket.
  AgentxSession(std::string socket_name, std::string program, ServedMib& mib);
  AgentxSession(const AgentxSession&) = delete;
  AgentxSession& operator=(const AgentxSession&) = delete;

  /// `step` is due when this is ready, or at `due()`.
  pollfd poll_fd() const { return socket_ ? socket_->poll_fd() : pollfd{-1}; }
  Instant due() const { return due_; }
  void step(bool ready, Instant now);

  /// From snmpTrapOID on. It is kept until the master takes it; past a limit, the oldest is dropped.
  void notify(std::vector<Varbind> notification, Instant now);

 private:
  void exchange(Instant now);
  std::uint32_t send(AgentxMessage::Kind kind, std::vector<Varbind> varbinds);
  void take_response(const AgentxMessage& response, Instant now);
  void take_registration(std::size_t position, ErrorStatus status, Instant now);
  void leave(const std::string& cause, Instant now);

  std::string socket_name_;
  wire::SocketAddress address_;
  std::string program_;
  ServedMib& mib_;
  std::vector<Registration> registrations_ = mib_.registrations();
  std::deque<std::vector<Varbind>> notifications_;
  std::string last_error_;  ///< the last that was logged, which is not repeated
  Instant due_{};

  std::optional<MasterSocket> socket_;
  std::optional<std::uint32_t> session_id_;  ///< once the master has opened it
  std::uint32_t packet_ = 0;
  // These hold positions in `registrations_`.
  std::vector<std::size_t> unregistered_;
  std::map<std::uint32_t, std::size_t> registering_;  ///< by packet
  std::map<std::size_t, int> refusals_;
  std::vector<std::size_t> unannounced_;
};

}  // namespace blomers::snmp
