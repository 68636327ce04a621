#include "wire/net/connector.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "core/error.hpp"

namespace blomers::wire {

Connector::Connector(EventLoop& loop, Target target, Done done)
    : loop_(loop),
      target_(std::move(target)),
      done_(std::move(done)),
      alive_(std::make_shared<Connector*>(this)),
      begin_(loop, [this] { look_up(); }),
      timeout_(loop, [this] { fail_address("no answer"); }) {
  begin_.start(Seconds{0});
}

void Connector::look_up() {
  try {
    addresses_ = numeric_addresses(target_.endpoint);
  } catch (const Error& error) {
    return finish(error.what());
  }
  if (!addresses_.empty()) return try_next_address();
  const auto work = [loop = &loop_, endpoint = target_.endpoint,
                     weak = std::weak_ptr(alive_)](const std::stop_token&) {
    std::vector<SocketAddress> found;
    std::string cause;
    try {
      if (!weak.expired()) found = resolve(endpoint);
    } catch (const Error& error) {
      cause = error.what();
    }
    loop->post([weak, found, cause] {
      if (weak.expired()) return;
      Connector& self = **weak.lock();
      self.addresses_ = found;
      self.fail_address(cause);
    });
  };
  if (!loop_.name_lookups().submit(work)) finish("too many names are being looked up");
}

void Connector::try_next_address() {
  constexpr Seconds patience{10};
  if (tried_ == addresses_.size()) return finish(cause_);
  const SocketAddress& address = addresses_[tried_++];
  if (!target_.token.empty() && !target_.tls && !address.is_local()) {
    return fail_address("a token is not sent to another machine without TLS");
  }
  socket_ =
      FileDescriptor(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket_ || (::connect(socket_.get(), address.get(), address.size) != 0 && errno != EINPROGRESS)) {
    return fail_address(errno_text(errno));
  }
  // Left to itself, TCP would wait a quarter of an hour for a peer that has vanished.
  const unsigned unacknowledged_ms = 30'000;
  ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_USER_TIMEOUT, &unacknowledged_ms, sizeof unacknowledged_ms);
  writable_.emplace(loop_, Watch::Kind::writable, socket_.get(), [this] { on_connected(); });
  timeout_.start(patience);
}

void Connector::on_connected() {
  writable_.reset();
  int fault = 0;
  socklen_t size = sizeof fault;
  ::getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &fault, &size);
  if (fault != 0) return fail_address(errno_text(fault));
  const bool secure = target_.tls && !target_.endpoint.is_unix();
  stream_ = std::make_unique<Stream>(loop_, std::move(socket_), secure ? target_.tls->connect() : nullptr);
  if (!secure) return finish("");
  stream_->notify({.secured = [this] { on_secured(); },
                   .ended = [this] { fail_address("it closed the connection during the TLS handshake"); },
                   .failed = [this](const std::string& cause) { fail_address(cause); }});
}

void Connector::on_secured() {
  const std::optional<tls::Holder> holder = stream_->peer_certificate();
  if (holder && holder->kind == target_.peer) return finish("");
  fail_address(fmt::format("its certificate is not that of a {}", name_of(target_.peer)));
}

void Connector::fail_address(std::string cause) {
  writable_.reset();
  stream_.reset();
  cause_ = std::move(cause);
  try_next_address();
}

void Connector::finish(const std::string& cause) {
  timeout_.cancel();
  Credentials credentials{.address = target_.endpoint.to_string()};
  if (stream_) {
    credentials.local = addresses_[tried_ - 1].is_local();
    credentials.certificate = stream_->peer_certificate();
  }
  std::exchange(done_, nullptr)(std::move(stream_), std::move(credentials), cause);
}

}  // namespace blomers::wire
