// A connection to a service that comes back by itself.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/random.hpp"
#include "wire/connection.hpp"
#include "wire/net/dial.hpp"

namespace blomers::wire {

/// The terms for what a service that we chose to dial sends us: all of `methods` are open to it.
Terms client_terms(const Methods* methods = nullptr);

class Link {
 public:
  /// Neither may destroy the link.
  struct Events {
    std::function<void(Connection&)> opened;
    std::function<void(const std::string& cause)> down;  ///< after each loss and each failed attempt
  };

  /// Dials at once. After a failure it pauses for 0.1 s, doubling up to `longest_pause`.
  Link(EventLoop& loop, Target target, Terms terms, Events events, Seconds longest_pause = Seconds{3});

  ~Link();

  /// Null while it is down.
  Connection* connection() const { return ready_ ? connection_.get() : nullptr; }
  const Target& target() const { return target_; }
  /// Takes effect at the next attempt.
  void use_tls(std::shared_ptr<const tls::Context> context) { target_.tls = std::move(context); }

 private:
  void dial();
  void open(std::unique_ptr<Stream> stream, Credentials credentials);
  void become_ready();
  void go_down(const std::string& cause);

  EventLoop& loop_;
  Target target_;
  std::shared_ptr<const Terms> terms_;
  Events events_;
  Seconds longest_pause_;
  Seconds pause_{0};
  Instant opened_at_;
  Random jitter_;
  bool ready_ = false;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>(true);  ///< others may keep its connection
  std::optional<Dial> dial_;
  std::shared_ptr<Connection> connection_;
  Timer retry_;
};

}  // namespace blomers::wire
