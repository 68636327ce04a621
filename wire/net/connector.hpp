// One attempt to connect: name lookup, each address in turn, and the TLS handshake.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "wire/net/endpoint.hpp"
#include "wire/net/identity.hpp"
#include "wire/net/stream.hpp"

namespace blomers::wire {

/// A service's address, and how each side authenticates.
struct Target {
  Endpoint endpoint;
  std::shared_ptr<const tls::Context> tls;  ///< without it, or on a Unix socket, plain text
  tls::Kind peer = tls::Kind::scheduler;    ///< what its certificate must be for
  std::string token;                        ///< never sent in plain text to another machine
  /// If it is set, a Link follows the scheduler to its standby and back, and remembers the two here.
  std::filesystem::path pair_file;
};

/// Destroying it abandons the attempt.
class Connector {
 public:
  /// Called once, never from the constructor: with a stream, or else with a cause. It may destroy this.
  using Done = std::function<void(std::unique_ptr<Stream>, Credentials, const std::string& cause)>;

  Connector(EventLoop& loop, Target target, Done done);

 private:
  void look_up();
  void try_next_address();
  void on_connected();
  void on_secured();
  void fail_address(std::string cause);
  void finish(const std::string& cause);

  EventLoop& loop_;
  Target target_;
  Done done_;
  std::shared_ptr<Connector*> alive_;
  std::vector<SocketAddress> addresses_;
  std::size_t tried_ = 0;
  std::string cause_;
  FileDescriptor socket_;
  std::optional<Watch> writable_;
  std::unique_ptr<Stream> stream_;
  Timer begin_;
  Timer timeout_;
};

}  // namespace blomers::wire
