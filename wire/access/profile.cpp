#include "wire/access/profile.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "wire/access/membership.hpp"
#include "wire/access/pinned_token.hpp"
#include "wire/net/scheduler_pair.hpp"

namespace blomers::wire {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_in_pool_of(const Membership& membership, const Endpoint& endpoint) {
  if (membership.scheduler == endpoint) return true;
  const std::optional<KnownPair> known = KnownPair::load(user_pair_file(membership.scheduler));
  return known && std::ranges::count(known->endpoints(membership.scheduler, true), endpoint) > 0;
}

}  // namespace

std::filesystem::path user_pair_file(const Endpoint& endpoint) {
  std::error_code ignored;
  std::string name =
      endpoint.is_unix() ? std::filesystem::absolute(endpoint.path, ignored).string() : endpoint.to_string();
  std::ranges::replace(name, '/', '%');
  return default_state_folder("pairs") / (name + ".json");
}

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
  Target target{.endpoint = endpoint, .pair_file = user_pair_file(endpoint)};
  if (const std::string text = token.empty() ? environment_value("BLOMERS_TOKEN") : token; !text.empty()) {
    const std::optional<PinnedToken> parsed = PinnedToken::parse(text);
    if (!parsed) throw InputError("that is not a whole token; \"blomers tokens create\" makes one");
    target.tls = tls::Context::pinned_to(parsed->pin);
    target.token = parsed->to_string();
  } else if (const std::optional<Membership> membership = Membership::load(user_membership_file());
             membership && is_in_pool_of(*membership, endpoint)) {
    target.tls = membership->target().tls;
  }
  return target;
}

}  // namespace blomers::wire
