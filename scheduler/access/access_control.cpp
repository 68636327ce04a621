#include "scheduler/access/access_control.hpp"

#include <algorithm>

#include "wire/access/pinned_token.hpp"

namespace blomers::service {

AccessControl::AccessControl(const Clock& clock, const std::vector<db::Grant>& grants,
                             AccessSettings settings)
    : clock_(clock), settings_(std::move(settings)) {
  replace_grants(grants);
}

void AccessControl::replace_grants(const std::vector<db::Grant>& grants) {
  grants_.clear();
  for (const db::Grant& grant : grants) update(grant);
}

void AccessControl::configure(AccessSettings settings) {
  settings_ = std::move(settings);
  logins_.clear();
}

void AccessControl::update(const db::Grant& grant) {
  grants_[grant.digest] = grant;
}

wire::Caller AccessControl::authenticate(const wire::Credentials& credentials) const {
  if (credentials.certificate && credentials.certificate->key_fingerprint == peer_key_)
    return {"scheduler", wire::Role::admin};
  if (!credentials.token.empty() || credentials.certificate) {
    // A bad token is not served as anonymous, or its holder would never learn that it is bad.
    const db::Grant* grant =
        credentials.token.empty() ? certificate_grant(credentials) : ticket_grant(credentials.token, "token");
    if (grant == nullptr || grant->role == node_role) return {};
    return {grant->name, wire::parse_role(grant->role)};
  }
  if (credentials.relayed) return *credentials.relayed;
  if (credentials.uid) return socket_caller(credentials);
  return {"", credentials.local ? settings_.anonymous : settings_.remote_anonymous};
}

wire::Caller AccessControl::socket_caller(const wire::Credentials& credentials) const {
  const auto [entry, is_new] = logins_.try_emplace(*credentials.uid);
  wire::Caller& caller = entry->second;
  if (!is_new) return caller;
  caller = wire::local_caller(credentials);
  if (caller.role != wire::Role::admin) {
    caller.role =
        std::ranges::count(settings_.admins, caller.user) > 0 ? wire::Role::admin : settings_.local_users;
  }
  return caller;
}

const db::Grant* AccessControl::certificate_grant(const wire::Credentials& credentials) const {
  // The certificate's own date counts, since a restored backup does not know of later renewals.
  if (!credentials.certificate || credentials.certificate->valid_until <= clock_.utc()) return nullptr;
  const auto found = grants_.find(credentials.certificate->key_fingerprint);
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
