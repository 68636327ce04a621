// Which scheduler a user's program talks to, and with what identity.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "wire/net/connector.hpp"

namespace blomers::wire {

/// The user's certificate, from "blomers join": under $XDG_CONFIG_HOME or ~/.config.
std::filesystem::path user_membership_file();

/// Where the user's programs remember the standby of the scheduler at `endpoint`.
std::filesystem::path user_pair_file(const Endpoint& endpoint);

/// The first of: $BLOMERS_SERVER; the pool that the user has joined; the socket of the user's own
/// scheduler, or of the system's. Nothing if there is none of these.
std::optional<Endpoint> configured_scheduler();

/// How to reach `server`; if that is empty, the configured scheduler, or else the default port here.
/// The identity is `token`, or $BLOMERS_TOKEN, or the user's certificate for that scheduler. Both
/// bring TLS with them. A Link or Client to it follows a failover. Throws an InputError.
Target scheduler_target(const std::string& server = "", const std::string& token = "");

}  // namespace blomers::wire
