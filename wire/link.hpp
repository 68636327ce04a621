// A client connection that reconnects by itself.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/random.hpp"
#include "wire/connection.hpp"
#include "wire/net/connector.hpp"

namespace blomers::wire {

/// Options for an outgoing connection. The service may call all of `methods`.
ConnectionOptions client_options(const Methods* methods = nullptr);

class PairFollower;

/// If its target has a `pair_file`, it goes to whichever of a scheduler and its standby is the primary.
class Link {
 public:
  /// Neither may destroy the link.
  struct Events {
    std::function<void(Connection&)> opened;
    std::function<void(const std::string& cause)> down;  ///< after each loss and each failed attempt
  };

  /// Connects at once. After a failure it backs off from 0.1 s up to `longest_pause`.
  Link(EventLoop& loop, Target target, ConnectionOptions options, Events events,
       Seconds longest_pause = Seconds{3});

  ~Link();

  /// Null while it is down.
  Connection* connection() const { return ready_ ? connection_.get() : nullptr; }
  const Target& target() const { return target_; }
  /// That of the latest connection: the target's own, or the other scheduler's.
  const Endpoint& endpoint() const;
  /// How long to wait for a new primary; zero unless the scheduler has a standby.
  Seconds failover_time() const;
  /// Whether it is connected to a standby that has no primary, and so makes no change.
  bool lacks_primary() const;
  /// Takes effect at the next attempt.
  void use_tls(std::shared_ptr<const tls::Context> context) { target_.tls = std::move(context); }

 private:
  void connect();
  void open(std::unique_ptr<Stream> stream, Credentials credentials);
  void adopt(std::shared_ptr<Connection> connection);
  void become_ready();
  void go_down(const std::string& cause);

  EventLoop& loop_;
  Target target_;
  std::shared_ptr<const ConnectionOptions> options_;
  Events events_;
  Seconds longest_pause_;
  Seconds pause_{0};
  Instant opened_at_;
  Random jitter_;
  bool ready_ = false;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>(true);  ///< others may keep its connection
  std::optional<Connector> connector_;
  std::unique_ptr<PairFollower> follower_;
  std::shared_ptr<Connection> connection_;
  Timer retry_;
};

}  // namespace blomers::wire
