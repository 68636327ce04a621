// The methods that grant and revoke access: tokens, invitations and certificates.
#pragma once

#include <functional>

#include "db/scheduler/group_commit.hpp"
#include "scheduler/access/access_control.hpp"
#include "scheduler/access/certificate_authority.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

class AccessMethods {
 public:
  /// Each is given the fingerprint of a certificate's key.
  struct Events {
    std::function<void(const std::string&)> joined;
    std::function<void(const std::string&)> revoked;
  };

  AccessMethods(wire::Methods& methods, const Clock& clock, db::Database& database, GroupCommit& commits,
                const CertificateAuthority& authority, AccessControl& access_control, Events events);

  /// Revokes the grant with this digest for good, and then answers `call`.
  void revoke(const wire::Call& call, const std::string& action, const std::string& digest);

 private:
  void create_token(const wire::Call& call);
  void create_invitation(const wire::Call& call);
  void create_ticket(const wire::Call& call, const std::string& action, db::Grant grant);
  void list(const wire::Call& call);
  void revoke_by_id(const wire::Call& call);
  void join(const wire::Call& call);
  void renew(const wire::Call& call);
  void send_certificate(const wire::Call& call, const db::Grant& grant, const std::string& public_key);
  void list_audit(const wire::Call& call);
  Json describe(const db::Grant& grant) const;

  const Clock& clock_;
  db::GrantStore store_;
  db::AuditLog audit_;
  GroupCommit& commits_;
  const CertificateAuthority& authority_;
  AccessControl& access_control_;
  Events events_;
};

}  // namespace blomers::service
