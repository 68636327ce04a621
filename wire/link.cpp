#include "wire/link.hpp"

#include <algorithm>

#include "core/backoff.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"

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
  connect();
}

Link::~Link() {
  *alive_ = false;
}

void Link::connect() {
  connector_.emplace(
      loop_, target_,
      [this](std::unique_ptr<Stream> stream, Credentials credentials, const std::string& cause) {
        if (!stream) return go_down(cause);
        open(std::move(stream), std::move(credentials));
      });
}

void Link::open(std::unique_ptr<Stream> stream, Credentials credentials) {
  opened_at_ = system_clock().monotonic();
  connection_ = Connection::open(loop_, std::move(stream), std::move(credentials), options_);
  connection_->on_close([this, alive = alive_](const std::string& reason) {
    if (!*alive) return;
    // A peer that accepts and then hangs up must not be retried in a tight loop.
    if (system_clock().monotonic() - opened_at_ > longest_pause_) pause_ = Seconds{0};
    go_down(reason);
  });
  if (target_.token.empty()) return become_ready();
  connection_->call("auth", {{"token", target_.token}}, [this](Json&, const std::optional<RpcError>& error) {
    if (error) return connection_->close(error->what());
    become_ready();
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
  pause_ = Backoff{Seconds{0.1}, longest_pause_}.after(pause_);
  // Jitter keeps a pool's agents from all returning at the same moment.
  retry_.start(pause_ * (0.5 + jitter_.unit() / 2));
  if (events_.down) events_.down(cause);
}

}  // namespace blomers::wire
