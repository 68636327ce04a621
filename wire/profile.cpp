#include "wire/profile.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "wire/membership.hpp"
#include "wire/pinned_token.hpp"

namespace blomers::wire {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::filesystem::path user_membership_file() {
  std::filesystem::path folder = environment_value("XDG_CONFIG_HOME");
  if (!folder.is_absolute()) folder = std::filesystem::path(environment_value("HOME")) / ".config";
  return folder / "blomers" / membership_file_name;
}

std::optional<Endpoint> configured_scheduler() {
  if (const std::string named = environment_value("BLOMERS_SERVER"); !named.empty())
    return Endpoint::parse(named, scheduler_port);
  if (const auto membership = Membership::load(user_membership_file())) return membership->scheduler;
  for (const std::filesystem::path& folder :
       {default_state_folder("scheduler"), {"/var/lib/blomers/scheduler"}}) {
    const std::filesystem::path socket = folder / control_socket_name;
    if (std::error_code ignored; std::filesystem::is_socket(socket, ignored))
      return Endpoint::unix_socket(socket);
  }
  return std::nullopt;
}

Target scheduler_target(const std::string& server, const std::string& token) {
  const Endpoint endpoint = server.empty()
                                ? configured_scheduler().value_or(Endpoint{"127.0.0.1", scheduler_port})
                                : Endpoint::parse(server, scheduler_port);
  if (const std::string text = token.empty() ? environment_value("BLOMERS_TOKEN") : token; !text.empty()) {
    const std::optional<PinnedToken> parsed = PinnedToken::parse(text);
    if (!parsed) throw InputError("that is not a whole token; \"blomers tokens create\" makes one");
    return {.endpoint = endpoint, .tls = tls::Context::pinned_to(parsed->pin), .token = parsed->to_string()};
  }
  const std::optional<Membership> membership = Membership::load(user_membership_file());
  return membership && membership->scheduler == endpoint ? membership->target() : Target{endpoint};
}

}  // namespace blomers::wire
