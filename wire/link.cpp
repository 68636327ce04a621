#include "wire/link.hpp"

#include <algorithm>

#include "core/backoff.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "wire/pair_follower.hpp"

namespace blomers::wire {

ConnectionOptions client_options(const Methods* methods) {
  return {methods,
          [](const Credentials& shown) {
            return Caller{shown.address, Role::admin};
          },
          client_limits};
}

Link::Link(EventLoop& loop, Target target, ConnectionOptions options, Events events, Seconds longest_pause)
    : loop_(loop),
      target_(std::move(target)),
      options_(std::make_shared<const ConnectionOptions>(std::move(options))),
      events_(std::move(events)),
      longest_pause_(longest_pause),
      jitter_(std::hash<std::string>{}(random_token())),
      retry_(loop, [this] { connect(); }) {
  if (!target_.pair_file.empty())
    follower_ =
        std::make_unique<PairFollower>(loop, target_, *options_, std::max(Seconds{1}, longest_pause / 2));
  connect();
}

Link::~Link() {
  *alive_ = false;
}

const Endpoint& Link::endpoint() const {
  return follower_ ? follower_->endpoint() : target_.endpoint;
}

Seconds Link::failover_time() const {
  if (!follower_ || follower_->pair() == nullptr) return Seconds{0};
  return follower_->pair()->automatic ? Seconds{20} : Seconds{3};
}

bool Link::lacks_primary() const {
  return ready_ && follower_ && !follower_->has_primary();
}

void Link::connect() {
  if (failover_time() > Seconds{0}) {
    return follower_->find([this](std::shared_ptr<Connection> found, const std::string& cause) {
      if (!found) return go_down(cause);
      adopt(std::move(found));
      become_ready();
    });
  }
  connector_.emplace(
      loop_, target_,
      [this](std::unique_ptr<Stream> stream, Credentials credentials, const std::string& cause) {
        if (!stream) return go_down(cause);
        open(std::move(stream), std::move(credentials));
      });
}

void Link::open(std::unique_ptr<Stream> stream, Credentials credentials) {
  adopt(Connection::open(loop_, std::move(stream), std::move(credentials), options_));
  const auto authenticated = [this] {
    if (follower_) follower_->ask(*connection_);
    become_ready();
  };
  if (target_.token.empty()) return authenticated();
  connection_->call("auth", {{"token", target_.token}},
                    [this, authenticated](Json&, const std::optional<RpcError>& error) {
                      if (error) return connection_->close(error->what());
                      authenticated();
                    });
}

void Link::adopt(std::shared_ptr<Connection> connection) {
  opened_at_ = system_clock().monotonic();
  connection_ = std::move(connection);
  connection_->on_close([this, alive = alive_](const std::string& reason) {
    if (!*alive) return;
    // A peer that accepts and then hangs up must not be retried in a tight loop.
    const Seconds lasting = failover_time() > Seconds{0} ? Seconds{1} : longest_pause_;
    if (system_clock().monotonic() - opened_at_ > lasting) pause_ = Seconds{0};
    go_down(reason);
  });
}

void Link::become_ready() {
  ready_ = true;
  const auto kept_alive = connection_;
  if (events_.opened) events_.opened(*kept_alive);
}

void Link::go_down(const std::string& cause) {
  ready_ = false;
  connection_.reset();
  // A standby may become the primary at any moment, so the pause then grows slowly.
  pause_ = Backoff{Seconds{0.1}, longest_pause_, failover_time() > Seconds{0} ? 1.25 : 2}.after(pause_);
  // Jitter keeps a pool's agents from all returning at the same moment.
  retry_.start(pause_ * (0.5 + jitter_.unit() / 2));
  if (events_.down) events_.down(cause);
}

}  // namespace blomers::wire
