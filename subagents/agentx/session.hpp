// An AgentX session with snmpd: connects, registers, answers requests, sends notifications and reconnects.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "reports/event.hpp"
#include "subagents/agentx/master_socket.hpp"
#include "subagents/agentx/responder.hpp"

namespace blomers::snmp {

/// While it is joined it has no timer: a master that ends closes the socket, and one that is stuck
/// needs nothing from us.
class AgentxSession {
 public:
  /// Throws an InputError for a bad name of a socket.
  AgentxSession(std::string socket_name, ServedNode node);
  AgentxSession(const AgentxSession&) = delete;
  AgentxSession& operator=(const AgentxSession&) = delete;

  /// `step` is due when this is ready, or at `due()`.
  pollfd poll_fd() const { return socket_ ? socket_->poll_fd() : pollfd{-1}; }
  Instant due() const { return due_; }
  void step(bool ready, Instant now);

  /// Kept until the master takes it; past a limit, the oldest is dropped.
  void notify(reports::Event event, Instant now);

 private:
  void exchange(Instant now);
  std::uint32_t send(AgentxMessage::Kind kind, std::vector<Varbind> varbinds);
  void take_response(const AgentxMessage& response, Instant now);
  void take_registration(reports::Resource resource, ErrorStatus status, Instant now);
  void leave(const std::string& cause, Instant now);

  std::string socket_name_;
  wire::SocketAddress address_;
  ServedNode node_;
  Responder responder_{node_};
  std::deque<reports::Event> events_;
  std::string last_error_;  ///< the last that was logged, which is not repeated
  Instant due_{};

  std::optional<MasterSocket> socket_;
  std::optional<std::uint32_t> session_id_;  ///< once the master has opened it
  std::uint32_t packet_ = 0;
  std::vector<reports::Resource> unregistered_;
  std::map<std::uint32_t, reports::Resource> registering_;  ///< by packet
  reports::PerResource<int> refusals_;
  std::vector<reports::Resource> unannounced_;
};

}  // namespace blomers::snmp
