// The methods that grant and revoke access: tokens, invitations and certificates.
#pragma once

#include <functional>

#include "db/scheduler/database_reader.hpp"
#include "db/scheduler/group_commit.hpp"
#include "scheduler/access/access_control.hpp"
#include "scheduler/access/certificate_authority.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

class AccessMethods {
 public:
  struct Events {
    std::function<void(const std::string& key_fingerprint)> joined;
    std::function<void(const std::string& key_fingerprint)> revoked;
    std::function<void()> rotated;  ///< the authority has a new key
  };

  AccessMethods(wire::Methods& methods, const Clock& clock, db::Database& database, GroupCommit& commits,
                CertificateAuthority& authority, AccessControl& access_control, Events events);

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
  void rotate(const wire::Call& call);
  Json describe_authority() const;
  void list_audit(const wire::Call& call);
  Json describe(const db::Grant& grant) const;

  const Clock& clock_;
  db::GrantStore store_;
  GroupCommit& commits_;
  CertificateAuthority& authority_;
  AccessControl& access_control_;
  Events events_;
  DatabaseReader reader_;
};

}  // namespace blomers::service
