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
  std::int64_t rotation = 0;  ///< the one whose key its holder trusts; 0 for the authority's first key
};

/// A change of the authority's key.
struct Rotation {
  std::int64_t id = 0;  ///< from 1
  Timestamp time;
  std::string private_key;  ///< only the latest has one
  std::string certificate;
  std::string link;
};

class GrantStore {
 public:
  explicit GrantStore(Database& database) : database_(database) {}

  /// Its first private key and certificate, once they are saved.
  std::optional<std::pair<std::string, std::string>> authority();
  void save_authority(const std::string& private_key, const std::string& certificate);
  /// Oldest first.
  std::vector<Rotation> rotations();
  /// Erases the private key of the rotation before it.
  void add_rotation(const Rotation& rotation);

  std::vector<Grant> all();
  std::optional<Grant> find(const std::string& digest);
  /// Adds the grant, or replaces the one with its digest, and gives it with its ID.
  Grant save(Grant grant);

 private:
  Database& database_;
};

}  // namespace blomers::db
