// One listening socket.
#pragma once

#include <functional>
#include <optional>

#include "wire/net/endpoint.hpp"
#include "wire/net/event_loop.hpp"
#include "wire/net/identity.hpp"

namespace blomers::wire {

class Listener {
 public:
  using OnAccept = std::function<void(FileDescriptor, Credentials)>;

  /// A Unix socket replaces a file left by a crash, is open to every user (whom the kernel
  /// identifies), and is removed with the listener. Throws an Error that says what to do.
  Listener(EventLoop& loop, const Endpoint& endpoint, const SocketAddress& address, OnAccept on_accept);
  ~Listener();

  /// With the port that the kernel chose, if it was 0.
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  void watch();
  void accept_waiting();

  EventLoop& loop_;
  Endpoint endpoint_;
  OnAccept on_accept_;
  FileDescriptor socket_;
  std::optional<Watch> readable_;
  Timer pause_;
};

}  // namespace blomers::wire
