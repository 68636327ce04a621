#include "wire/net/endpoint.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::wire {
namespace {

SocketAddress unix_address(const std::string& path) {
  sockaddr_un local{.sun_family = AF_UNIX};
  if (path.size() >= sizeof local.sun_path) {
    throw Error(fmt::format("the socket path {} is longer than the system's limit of {} bytes", path,
                            sizeof local.sun_path - 1));
  }
  path.copy(local.sun_path, path.size());
  SocketAddress address{.size = sizeof local};
  std::memcpy(&address.storage, &local, sizeof local);
  return address;
}

/// Fills `addresses`, and gives getaddrinfo's status.
int look_up(const Endpoint& endpoint, int flags, std::vector<SocketAddress>& addresses) {
  if (endpoint.is_unix()) {
    addresses.push_back(unix_address(endpoint.path));
    return 0;
  }
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int status =
      ::getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found);
  if (status != 0) return status;
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    SocketAddress& address = addresses.emplace_back(SocketAddress{.size = entry->ai_addrlen});
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
  }
  std::ranges::stable_partition(addresses,
                                [](const SocketAddress& a) { return a.storage.ss_family == AF_INET; });
  return 0;
}

bool is_host_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view(".-_:%").find(c) != std::string_view::npos;
}

}  // namespace

Endpoint Endpoint::parse(std::string_view text, int default_port) {
  const auto refused = [&](std::string_view why) {
    return InputError(fmt::format("{} is not an address: {}; write HOST:PORT or the path of a socket",
                                  in_quotes(text), why));
  };
  std::string_view host = trim(text);
  if (host.find("://") != std::string_view::npos) throw refused("it is a URL");
  if (host.find('/') != std::string_view::npos || host.ends_with(".sock"))
    return unix_socket(std::string(host));

  int port = default_port;
  const std::size_t colon = host.rfind(':');
  const bool bracketed = host.starts_with('[');
  if (colon != std::string_view::npos && (bracketed ? host[colon - 1] == ']' : host.find(':') == colon)) {
    const auto number = parse_number<std::uint16_t>(host.substr(colon + 1));
    if (!number) throw refused("its port is not a number up to 65535");
    port = *number;
    host = host.substr(0, colon);
  }
  if (bracketed && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || !std::ranges::all_of(host, is_host_character)) throw refused("it has no valid host");
  return {.host = to_lower(host), .port = port};
}

std::string Endpoint::to_string() const {
  if (is_unix()) return path;
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

bool SocketAddress::is_local() const {
  constexpr int loopback_network = 127;
  if (storage.ss_family == AF_INET) {
    return ntohl(reinterpret_cast<const sockaddr_in*>(get())->sin_addr.s_addr) >> 24 == loopback_network;
  }
  if (storage.ss_family != AF_INET6) return storage.ss_family == AF_UNIX;
  const in6_addr& host = reinterpret_cast<const sockaddr_in6*>(get())->sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == loopback_network);
}

Endpoint SocketAddress::endpoint() const {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return {.host = host.data(), .port = parse_number<int>(port.data()).value_or(0)};
}

std::vector<SocketAddress> numeric_addresses(const Endpoint& endpoint) {
  std::vector<SocketAddress> addresses;
  look_up(endpoint, AI_NUMERICHOST, addresses);
  return addresses;
}

std::vector<SocketAddress> resolve(const Endpoint& endpoint) {
  std::vector<SocketAddress> addresses;
  if (const int status = look_up(endpoint, 0, addresses); status != 0) {
    throw Error(fmt::format("cannot find the host {}: {}", endpoint.host, ::gai_strerror(status)));
  }
  return addresses;
}

}  // namespace blomers::wire
