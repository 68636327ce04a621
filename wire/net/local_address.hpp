// Tells from its text alone whether an address is on the machine that uses it.
#pragma once

#include <string_view>

namespace blomers::wire {

/// True of a port on loopback and of a Unix socket, as `Endpoint::to_string` writes them.
constexpr bool is_local_address(std::string_view address) {
  return address.starts_with("127.") || address.starts_with("localhost:") || address.starts_with("[::1]") ||
         address.starts_with('/') || address.ends_with(".sock");
}

}  // namespace blomers::wire
