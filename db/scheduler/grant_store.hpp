// The stored rights of access: the pool's authority, and its tokens, invitations and certificates.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

struct Grant {
  std::int64_t id = 0;
  std::string kind;    ///< "token", "invitation" or "certificate"
  std::string digest;  ///< the hash of the secret, or the fingerprint of the certificate's key
  std::string name;
  std::string role;  ///< a user's role, or "node"
  Timestamp created;
  std::optional<Timestamp> expires;
  std::optional<std::int64_t> uses_left;
  bool revoked = false;
};

class GrantStore {
 public:
  explicit GrantStore(Database& database) : database_(database) {}

  /// Its private key and its certificate, once they are saved.
  std::optional<std::pair<std::string, std::string>> authority();
  void save_authority(const std::string& private_key, const std::string& certificate);

  std::vector<Grant> all();
  std::optional<Grant> find(const std::string& digest);
  /// Adds the grant, or replaces the one with its digest, and gives it with its ID.
  Grant save(Grant grant);

 private:
  Database& database_;
};

}  // namespace blomers::db
