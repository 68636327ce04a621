#include "scheduler/access/access_control.hpp"

#include <algorithm>

#include "wire/pinned_token.hpp"

namespace blomers::service {

AccessControl::AccessControl(const Clock& clock, const std::vector<db::Grant>& grants,
                             AccessSettings settings)
    : clock_(clock), settings_(std::move(settings)) {
  for (const db::Grant& grant : grants) take(grant);
}

void AccessControl::configure(AccessSettings settings) {
  settings_ = std::move(settings);
  logins_.clear();
}

void AccessControl::take(const db::Grant& grant) {
  grants_[grant.digest] = grant;
}

wire::Caller AccessControl::authenticate(const wire::Credentials& shown) const {
  if (!shown.token.empty() || shown.certificate) {
    // One who shows a bad token is not served as anonymous: they would not know that it is bad.
    const db::Grant* grant =
        shown.token.empty() ? certificate_grant(shown) : ticket_grant(shown.token, "token");
    if (grant == nullptr || grant->role == node_role) return {};
    return {grant->name, wire::parse_role(grant->role)};
  }
  if (shown.uid) return socket_caller(shown);
  return {"", shown.local ? settings_.anonymous : settings_.remote_anonymous};
}

wire::Caller AccessControl::socket_caller(const wire::Credentials& shown) const {
  const auto [entry, is_new] = logins_.try_emplace(*shown.uid);
  wire::Caller& caller = entry->second;
  if (!is_new) return caller;
  caller = wire::local_caller(shown);
  if (caller.role != wire::Role::admin) {
    caller.role =
        std::ranges::count(settings_.admins, caller.user) > 0 ? wire::Role::admin : settings_.local_users;
  }
  return caller;
}

const db::Grant* AccessControl::certificate_grant(const wire::Credentials& shown) const {
  // The certificate's own date counts, since a restored backup does not know of later renewals.
  if (!shown.certificate || shown.certificate->valid_until <= clock_.utc()) return nullptr;
  const auto found = grants_.find(shown.certificate->key_fingerprint);
  return found != grants_.end() && found->second.kind == "certificate" && !found->second.revoked
             ? &found->second
             : nullptr;
}

const db::Grant* AccessControl::ticket_grant(std::string_view ticket, std::string_view kind) const {
  const std::optional<wire::PinnedToken> parsed = wire::PinnedToken::parse(ticket);
  const auto found = parsed ? grants_.find(tls::sha256(parsed->secret)) : grants_.end();
  if (found == grants_.end() || found->second.kind != kind || status_of(found->second) != "valid")
    return nullptr;
  return &found->second;
}

std::string_view AccessControl::status_of(const db::Grant& grant) const {
  if (grant.revoked) return "revoked";
  if (grant.expires && *grant.expires <= clock_.utc()) return "expired";
  return grant.uses_left == 0 ? "used" : "valid";
}

}  // namespace blomers::service
