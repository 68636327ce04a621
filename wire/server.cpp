#include "wire/server.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>

#include <algorithm>
#include <unordered_map>

#include "core/log.hpp"

namespace blomers::wire {
namespace {

std::string holder_name(const Connection& connection) {
  const Credentials& shown = connection.credentials();
  if (shown.certificate) return shown.certificate->key_fingerprint;
  if (shown.uid) return std::to_string(*shown.uid);
  return shown.token.empty() ? "" : connection.caller().user;
}

bool has_hung_up(const FileDescriptor& socket) {
  pollfd state{.fd = socket.get(), .events = POLLRDHUP};
  return ::poll(&state, 1, 0) > 0;
}

}  // namespace

std::size_t raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  // Containers may allow a billion, and Poco closes every possible descriptor when it starts a program.
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, 1 << 20);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

Server::Server(EventLoop& loop, ConnectionOptions options)
    : loop_(loop),
      options_(std::make_shared<const ConnectionOptions>(std::move(options))),
      // Clients must leave descriptors for the service's own files and links.
      max_connections_(std::min(options_->limits.connections, raise_descriptor_limit() / 2)),
      memory_check_(loop, [this] { limit_memory(); }),
      idle_check_(loop, [this] { close_idle(); }),
      next_handshakes_(loop, [this] { begin_handshakes(); }) {}

Server::~Server() {
  for (const auto& connection : connections_) connection->on_buffered(nullptr);
}

Endpoint Server::listen(const Endpoint& endpoint) {
  const SocketAddress address = resolve(endpoint).front();
  if (!address.is_local() && !tls_) {
    throw InputError(fmt::format(
        "{} is open to other machines, which needs TLS; listen on 127.0.0.1, since a node that joins by "
        "\"blomers invite\" dials out",
        endpoint.to_string()));
  }
  const auto on_accept = [this](FileDescriptor socket, Credentials credentials) {
    accept(std::move(socket), std::move(credentials));
  };
  const Listener& listener =
      *listeners_.emplace_back(std::make_unique<Listener>(loop_, endpoint, address, on_accept));
  if (!endpoint.is_unix()) log::info("listening on {}", listener.endpoint().to_string());
  return listener.endpoint();
}

void Server::close_where(const std::function<bool(const Connection&)>& matches, const std::string& reason) {
  for (const auto& connection : std::vector(connections_.begin(), connections_.end())) {
    if (matches(*connection)) connection->close(reason);
  }
}

void Server::accept(FileDescriptor socket, Credentials credentials) {
  if (connection_count() >= max_connections_ && !make_room()) {
    write_all(socket.get(),
              error_response("null", Fault::unavailable, "too many connections; try again") + '\n');
    return;
  }
  if (!idle_check_.pending()) idle_check_.start(options_->limits.idle / 4);
  if (!tls_ || credentials.uid) {
    serve(std::move(socket), std::move(credentials), nullptr);
    return;
  }
  const auto peer = pending_.emplace(pending_.end());
  peer->socket = std::move(socket);
  peer->credentials = std::move(credentials);
  peer->since = system_clock().monotonic();
  peer->readable.emplace(loop_, Watch::Kind::readable, peer->socket.get(),
                         [this, peer] { read_first_byte(peer); });
}

void Server::read_first_byte(std::list<Pending>::iterator peer) {
  constexpr char tls_handshake = 0x16;
  char first = 0;
  const ssize_t count = ::recv(peer->socket.get(), &first, 1, MSG_PEEK);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  peer->readable.reset();
  if (first == tls_handshake) {
    waiting_.splice(waiting_.end(), pending_, peer);
    return begin_handshakes();
  }
  FileDescriptor socket = std::move(peer->socket);
  Credentials credentials = std::move(peer->credentials);
  pending_.erase(peer);
  if (count <= 0) return;
  if (credentials.local) {
    serve(std::move(socket), std::move(credentials), nullptr);
    return;
  }
  std::string unread(4096, '\0');  // closing on unread bytes could lose the refusal
  ::recv(socket.get(), unread.data(), unread.size(), 0);
  write_all(
      socket.get(),
      error_response("null", Fault::forbidden, "other machines must use TLS; see \"blomers invite\"") + '\n');
}

/// A handshake takes milliseconds. If a whole pool's began together, none would end before its peer gave up,
/// and no other client would be served. The latest peer goes first, since its time-out is furthest off.
void Server::begin_handshakes() {
  constexpr std::size_t most_at_once = 16;
  constexpr Seconds longest_turn{0.2};  // a slower one goes on, but holds up no other
  const Instant now = system_clock().monotonic();
  std::erase_if(handshakes_, [&](const auto& handshake) {
    const std::shared_ptr<Connection> connection = handshake.first.lock();
    return !connection || !connection->is_handshaking() || now - handshake.second > longest_turn;
  });
  if (!next_handshakes_.pending()) next_handshakes_.start(Seconds{0.001});
  while (!waiting_.empty() && handshakes_.size() < most_at_once) {
    FileDescriptor socket = std::move(waiting_.back().socket);
    Credentials credentials = std::move(waiting_.back().credentials);
    waiting_.pop_back();
    if (!has_hung_up(socket))
      handshakes_.emplace_back(serve(std::move(socket), std::move(credentials), tls_->accept()), now);
  }
  if (waiting_.empty()) next_handshakes_.cancel();
}

std::shared_ptr<Connection> Server::serve(FileDescriptor socket, Credentials credentials,
                                          tls::Session session) {
  std::shared_ptr<Connection> connection =
      Connection::open(loop_, std::make_unique<Stream>(loop_, std::move(socket), std::move(session)),
                       std::move(credentials), options_);
  connection->on_buffered([this](std::ptrdiff_t change) {
    buffered_ += change;
    if (buffered_ > options_->limits.buffered.count && !memory_check_.pending())
      memory_check_.start(Seconds{0});
  });
  connection->on_close(
      [this, weak = std::weak_ptr(connection)](const std::string&) { connections_.erase(weak.lock()); });
  connections_.insert(connection);
  return connection;
}

/// Closes connections of the user who has most, so that a flood displaces only itself. Anonymous peers
/// count as one user. It closes several at once, since the scan is slow.
bool Server::make_room() {
  struct Candidate {
    Seconds idle;
    std::shared_ptr<Connection> connection;  ///< or else the oldest pending peer
  };
  std::unordered_map<std::string, std::vector<Candidate>> by_holder;
  const Instant now = system_clock().monotonic();
  for (const std::list<Pending>* peers : {&pending_, &waiting_}) {
    for (const Pending& peer : *peers) by_holder[""].push_back({now - peer.since});
  }
  for (const auto& connection : connections_)
    by_holder[holder_name(*connection)].push_back({connection->idle_time(), connection});
  auto& [holder, held] = *std::ranges::max_element(by_holder, {}, [](const auto& entry) {
    return std::pair{entry.second.size(), entry.first.empty()};
  });
  if (held.size() == 1 && !holder.empty()) return false;
  std::ranges::sort(held, std::greater{}, &Candidate::idle);
  held.resize(1 + held.size() / 32);
  for (const Candidate& candidate : held) {
    if (candidate.connection) {
      candidate.connection->close("too many connections");
    } else {
      (pending_.size() > waiting_.size() ? pending_ : waiting_).pop_front();
    }
  }
  return true;
}

void Server::limit_memory() {
  while (buffered_ > options_->limits.buffered.count && connections_.size() > 1) {
    const std::shared_ptr<Connection> fullest =
        *std::ranges::max_element(connections_, {}, &Connection::buffered);
    log::warning("cutting off {}, which holds {} of buffers", fullest->credentials().address,
                 format_bytes({static_cast<std::int64_t>(fullest->buffered())}));
    fullest->close("the service is short of memory");
  }
}

void Server::close_idle() {
  const Seconds limit = options_->limits.idle;
  pending_.remove_if([&](const Pending& peer) { return system_clock().monotonic() - peer.since > limit; });
  close_where([&](const Connection& connection) { return connection.idle_time() > limit; },
              "it was idle for too long");
  if (connection_count() > 0) idle_check_.start(limit / 4);
}

}  // namespace blomers::wire
