// Where a service is: a host and port, or a Unix socket.
#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>
#include <vector>

namespace blomers::wire {

constexpr int agent_port = 7470;
constexpr int scheduler_port = 7471;

/// The Unix socket in a service's state folder.
constexpr std::string_view control_socket_name = "control.sock";

struct Endpoint {
  std::string host;
  int port = 0;
  std::string path;  ///< of a Unix socket, in place of the host and port

  /// Reads "HOST:PORT", "[::1]:PORT", a host alone, or a path, which has a "/" or ends in ".sock".
  /// Throws an InputError.
  static Endpoint parse(std::string_view text, int default_port);
  static Endpoint unix_socket(std::string path) { return {.path = std::move(path)}; }

  bool is_unix() const { return !path.empty(); }
  std::string to_string() const;
  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

/// An endpoint as the kernel knows it.
struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }

  /// True of loopback addresses and Unix sockets.
  bool is_local() const;
  /// The numeric host and port.
  Endpoint endpoint() const;
};

/// The addresses of `endpoint`, if they are known without asking a name server; else none.
std::vector<SocketAddress> numeric_addresses(const Endpoint& endpoint);

/// The addresses of `endpoint`, IPv4 first. Blocks, and throws an Error if there are none.
std::vector<SocketAddress> resolve(const Endpoint& endpoint);

}  // namespace blomers::wire
