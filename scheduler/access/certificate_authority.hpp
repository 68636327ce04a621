// The pool's own certificate authority, made at the scheduler's first start. Its key can be rotated.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "db/scheduler/grant_store.hpp"
#include "wire/tls/context.hpp"

namespace blomers::service {

class CertificateAuthority {
 public:
  CertificateAuthority(const Clock& clock, db::GrantStore& store);

  const std::string& certificate() const { return pair_.certificate; }
  /// What tickets carry, so that their holder can tell this pool from any other.
  const std::string& pin() const { return pin_; }
  /// A secret that is the same at each start, and tells nothing of any other.
  std::string secret_for(std::string_view purpose) const;

  /// How often the key has been replaced.
  std::int64_t rotation() const { return std::ssize(rotations_); }
  /// When the present key was made.
  Timestamp since() const;
  /// Makes and stores the next key. It is used from the next `reload`.
  void store_next_key(db::GrantStore& store) const;
  void reload(db::GrantStore& store);

  std::string issue(std::string_view public_key, tls::Kind kind, const std::string& name,
                    Seconds lifetime) const;
  /// The scheduler's own side of TLS, by default with a new key that is never stored.
  std::shared_ptr<const tls::Context> scheduler_context(
      const std::string& hosts, Seconds lifetime, const std::string& key = tls::new_private_key()) const;

 private:
  const Clock& clock_;
  tls::KeyPair first_;
  std::vector<db::Rotation> rotations_;
  tls::KeyPair pair_;  ///< the present one
  std::string pin_;
};

}  // namespace blomers::service
