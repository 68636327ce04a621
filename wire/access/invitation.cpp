#include "wire/access/invitation.hpp"

#include <fmt/core.h>

#include <vector>

#include "core/error.hpp"
#include "core/json.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::wire {

InvitedAddress invited_address(const Json& service, std::string_view chosen) {
  const Endpoint own = Endpoint::parse(required_member<std::string>(service, "address"), scheduler_port);
  const Endpoint endpoint = chosen.empty() ? own : Endpoint::parse(chosen, own.port);
  if (endpoint.is_unix()) throw InputError("the scheduler's address must be HOST or HOST:PORT");
  const std::string text = endpoint.to_string();
  InvitedAddress address{.word = text.starts_with('[') ? fmt::format("'{}'", text) : text};
  const std::vector<SocketAddress> bound =
      numeric_addresses(Endpoint::parse(required_member<std::string>(service, "listen"), 0));
  if (chosen.empty() && !bound.empty() && bound.front().is_local()) {
    address.warning = fmt::format(
        R"(The scheduler listens only on loopback. For other machines, set listen to "0.0.0.0:{}".)",
        own.port);
  }
  return address;
}

std::string join_command(tls::Kind invited, const InvitedAddress& address, std::string_view invitation) {
  return fmt::format("{} {} {}", invited == tls::Kind::user ? "blomers join" : "blomers-agent --join",
                     address.word, invitation);
}

}  // namespace blomers::wire
