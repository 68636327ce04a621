// Turns a peer's credentials into a user and a role.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "db/scheduler/grant_store.hpp"
#include "wire/net/identity.hpp"

namespace blomers::service {

/// The role in a grant for an agent, which may only attach itself and renew its certificate.
constexpr std::string_view node_role = "node";

struct AccessSettings {
  std::vector<std::string> admins;                 ///< login names, besides root and the service's own
  wire::Role local_users = wire::Role::submitter;  ///< other users of the Unix socket
  wire::Role anonymous = wire::Role::reader;       ///< on loopback
  wire::Role remote_anonymous = wire::Role::unprivileged;
  Seconds certificate_lifetime{90 * 86400};
};

/// Holds every grant in memory, since it is asked at each request.
class AccessControl {
 public:
  AccessControl(const Clock& clock, const std::vector<db::Grant>& grants, AccessSettings settings);

  void configure(AccessSettings settings);
  const AccessSettings& settings() const { return settings_; }
  /// By digest.
  const std::unordered_map<std::string, db::Grant>& grants() const { return grants_; }
  /// Notes a grant that is new or changed, once it is on disk.
  void update(const db::Grant& grant);
  void replace_grants(const std::vector<db::Grant>& grants);
  /// The holder of this key, the other scheduler of a pair, is an administrator. Empty if there is none.
  void set_peer_key(std::string fingerprint) { peer_key_ = std::move(fingerprint); }

  wire::Caller authenticate(const wire::Credentials& credentials) const;
  /// The grant behind the peer's certificate, or null if there is none in force.
  const db::Grant* certificate_grant(const wire::Credentials& credentials) const;
  /// Null unless `ticket` is that of a grant of this kind that is in force.
  const db::Grant* ticket_grant(std::string_view ticket, std::string_view kind) const;

  /// "valid", "revoked", "expired" or "used".
  std::string_view status_of(const db::Grant& grant) const;

 private:
  wire::Caller socket_caller(const wire::Credentials& credentials) const;

  const Clock& clock_;
  AccessSettings settings_;
  std::string peer_key_;
  std::unordered_map<std::string, db::Grant> grants_;       ///< by digest
  mutable std::unordered_map<uid_t, wire::Caller> logins_;  ///< a name service can be slow
};

}  // namespace blomers::service
