#include "wire/net/endpoint.hpp"

#include <Poco/Exception.h>
#include <Poco/Net/DNS.h>
#include <Poco/Net/SocketAddress.h>
#include <fmt/core.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>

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

/// `hints` are those of Poco::Net::DNS, whose exceptions it lets through.
std::vector<SocketAddress> look_up(const Endpoint& endpoint, unsigned hints) {
  if (endpoint.is_unix()) return {unix_address(endpoint.path)};
  const Poco::Net::HostEntry host = Poco::Net::DNS::hostByName(endpoint.host, hints);
  std::vector<SocketAddress> addresses;
  for (const Poco::Net::IPAddress& ip : host.addresses()) {
    const Poco::Net::SocketAddress found(ip, static_cast<std::uint16_t>(endpoint.port));
    std::memcpy(addresses.emplace_back(SocketAddress{.size = found.length()}).get(), found.addr(),
                found.length());
  }
  std::ranges::stable_partition(addresses,
                                [](const SocketAddress& a) { return a.storage.ss_family == AF_INET; });
  return addresses;
}

bool is_internet(const SocketAddress& address) {
  return address.storage.ss_family == AF_INET || address.storage.ss_family == AF_INET6;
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
  if (!is_internet(*this)) return storage.ss_family == AF_UNIX;
  const Poco::Net::IPAddress host = Poco::Net::SocketAddress(get(), size).host();
  // An IPv6 listener sees IPv4 peers at mapped addresses, which Poco 1.11 never takes for loopback.
  return host.isLoopback() || host.toString().starts_with("::ffff:127.");
}

Endpoint SocketAddress::endpoint() const {
  if (!is_internet(*this)) return {};
  const Poco::Net::SocketAddress address(get(), size);
  return {.host = address.host().toString(), .port = address.port()};
}

std::vector<SocketAddress> numeric_addresses(const Endpoint& endpoint) try {
  return look_up(endpoint, Poco::Net::DNS::DNS_HINT_AI_NUMERICHOST);
} catch (const Poco::Exception&) {
  return {};
}

std::vector<SocketAddress> resolve(const Endpoint& endpoint) try {
  return look_up(endpoint, Poco::Net::DNS::DNS_HINT_NONE);
} catch (const Poco::Exception& failure) {
  const bool says_more = failure.message() != endpoint.host;
  throw Error(fmt::format("cannot find the host {}: {}", endpoint.host,
                          says_more ? failure.message() : failure.name()));
}

}  // namespace blomers::wire
