// A non-blocking connection to snmpd's AgentX socket.
#pragma once

#include <poll.h>

#include <optional>
#include <string>
#include <string_view>

#include "core/file.hpp"
#include "wire/net/endpoint.hpp"
#include "wire/snmp/netsnmp/agentx_codec.hpp"

namespace blomers::snmp {

/// Reads PATH, unix:PATH or tcp:ADDRESS:PORT, where ADDRESS is in numbers or "localhost". Throws an
/// InputError.
wire::SocketAddress parse_master_address(std::string_view text);

/// Each call throws an Error once the connection is of no more use.
class MasterSocket {
 public:
  explicit MasterSocket(const wire::SocketAddress& address);

  pollfd poll_fd() const;

  /// Queues a message for `flush`.
  void send(const AgentxMessage& message) { output_ += encode_agentx(message); }
  void flush();
  /// True while the master does not take what it is sent.
  bool congested() const;

  /// Reads what has arrived, for `take`.
  void receive();
  std::optional<AgentxMessage> take() { return decode_agentx(input_); }

 private:
  FileDescriptor socket_;
  std::string input_;
  std::string output_;
};

}  // namespace blomers::snmp
