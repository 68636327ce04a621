// Accepts connections, and keeps their number and their memory within the limits.
#pragma once

#include <list>
#include <memory>
#include <unordered_set>
#include <vector>

#include "wire/connection.hpp"
#include "wire/net/listener.hpp"

namespace blomers::wire {

/// One port speaks JSON-RPC lines and HTTP, each plain or under TLS. Plain text is accepted only from this
/// machine.
class Server {
 public:
  Server(EventLoop& loop, ConnectionOptions options);
  ~Server();

  /// Offers TLS from now on. Call it again with a renewed certificate.
  void use_tls(std::shared_ptr<const tls::Context> context) { tls_ = std::move(context); }

  /// Gives the endpoint with its real port, and for TCP logs "listening on HOST:PORT". Without TLS,
  /// an address beyond loopback is an InputError.
  Endpoint listen(const Endpoint& endpoint);

  std::size_t connection_count() const { return connections_.size() + pending_.size() + waiting_.size(); }
  /// Closes those whose peer `matches`, as after a revocation.
  void close_where(const std::function<bool(const Connection&)>& matches, const std::string& reason);

 private:
  /// Accepted, but yet to send the byte that tells TLS from plain text.
  struct Pending {
    FileDescriptor socket;
    Credentials credentials;
    Instant since;
    std::optional<Watch> readable;
  };

  void accept(FileDescriptor socket, Credentials credentials);
  void read_first_byte(std::list<Pending>::iterator peer);
  void begin_handshakes();
  std::shared_ptr<Connection> serve(FileDescriptor socket, Credentials credentials, tls::Session session);
  bool make_room();
  void limit_memory();
  void close_idle();

  EventLoop& loop_;
  std::shared_ptr<const ConnectionOptions> options_;
  std::size_t max_connections_;
  std::shared_ptr<const tls::Context> tls_;
  std::vector<std::unique_ptr<Listener>> listeners_;
  std::list<Pending> pending_;
  std::list<Pending> waiting_;  ///< for their turn at a TLS handshake
  std::vector<std::pair<std::weak_ptr<Connection>, Instant>> handshakes_;  ///< and when each began
  std::unordered_set<std::shared_ptr<Connection>> connections_;
  std::ptrdiff_t buffered_ = 0;
  Timer memory_check_;
  Timer idle_check_;
  Timer next_handshakes_;
};

/// Lets this process open as many sockets as the system allows, up to 2^20, and gives that number.
std::size_t raise_descriptor_limit();

}  // namespace blomers::wire
