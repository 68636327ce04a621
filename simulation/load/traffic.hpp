// Load on the network: a sender, and the receiver without which it sends nothing.
#pragma once

#include <map>
#include <memory>

#include "simulation/load/resource_load.hpp"
#include "wire/net/listener.hpp"

namespace blomers::load {

constexpr int receiver_port = 7472;

/// Greets each sender, and drops what it sends.
class Receiver {
 public:
  Receiver(wire::EventLoop& loop, const wire::Endpoint& endpoint);

  const wire::Endpoint& endpoint() const { return listener_.endpoint(); }
  Bytes received() const { return received_; }

 private:
  struct Sender {
    FileDescriptor socket;
    std::unique_ptr<wire::Watch> readable;
  };

  void accept(FileDescriptor socket);
  void drain(int socket);

  wire::EventLoop& loop_;
  std::map<int, Sender> senders_;
  std::vector<char> buffer_;
  Bytes received_;
  wire::Listener listener_;
};

/// A flow of bytes over TCP. It sends nothing until a `Receiver` has greeted it, so a mistyped address
/// floods no other service. Blocks until then, and throws an Error if no greeting comes.
std::unique_ptr<ResourceLoad> traffic_to(const wire::Endpoint& receiver);

}  // namespace blomers::load
