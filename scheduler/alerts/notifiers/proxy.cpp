#include "scheduler/alerts/notifiers/proxy.hpp"

#include <Poco/Net/IPAddress.h>

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"

namespace blomers::service {
namespace {

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  return "";
}

/// An entry of no_proxy is "*", a domain with all below it, an address, or a network such as "10.0.0.0/8".
bool exempts(std::string_view entry, const std::string& host) {
  using Poco::Net::IPAddress;
  if (entry == "*") return true;
  IPAddress address;
  if (!IPAddress::tryParse(host, address)) {
    return to_lower('.' + host).ends_with((entry.starts_with('.') ? "" : ".") + to_lower(entry));
  }
  const std::size_t slash = entry.find('/');
  const unsigned all_bits = address.length() * 8;
  const auto bits =
      slash == std::string_view::npos ? all_bits : parse_number<unsigned>(entry.substr(slash + 1));
  IPAddress network;
  if (!IPAddress::tryParse(std::string(entry.substr(0, slash)), network) ||
      network.family() != address.family() || !bits || *bits > all_bits)
    return false;
  const IPAddress mask(*bits, address.family());
  return (address & mask) == (network & mask);
}

}  // namespace

std::string proxy_for(const std::string& scheme, const std::string& host) {
  const std::string exemptions = first_variable({"no_proxy", "NO_PROXY"});
  if (std::ranges::any_of(split(exemptions, ", "),
                          [&](std::string_view entry) { return exempts(entry, host); }))
    return "";
  const std::string proxy = scheme == "https"
                                ? first_variable({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                                : first_variable({"http_proxy", "all_proxy", "ALL_PROXY"});
  return proxy.empty() || proxy.find("://") != std::string::npos ? proxy : "http://" + proxy;
}

}  // namespace blomers::service
