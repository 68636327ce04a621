// What a node or a user keeps after joining a pool: its scheduler, and a certificate to show it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "wire/net/connector.hpp"

namespace blomers::wire {

/// In an agent's state folder, or a user's configuration folder.
constexpr std::string_view membership_file_name = "membership.json";

struct Membership {
  Endpoint scheduler;
  std::string authority;  ///< its certificate
  tls::KeyPair own;
  std::vector<std::string> machine;  ///< identifiers of the machine that joined, to detect a clone

  /// Nothing if there is no such file. Throws an InputError if it is damaged or of a newer version.
  static std::optional<Membership> load(const std::filesystem::path& file);
  /// Durably, and readable only by the owner.
  void save(const std::filesystem::path& file) const;

  Target target() const;
  /// A third into the certificate's life, which leaves the rest for a machine that is often off.
  Timestamp renewal_time() const;

  /// Takes the answer to "pool.renew". It has the authority's present key, so that an earlier one is no
  /// longer trusted.
  void renew(const Json& answer);

  friend bool operator==(const Membership&, const Membership&) = default;
};

/// Redeems an invitation for a node or a user, with `private_key` if one is given and the pool takes
/// it, and otherwise with a new one. The key never leaves this machine. Blocks, and throws.
Membership join_pool(const Endpoint& scheduler, std::string_view invitation, tls::Kind kind,
                     const std::string& name, const std::string& private_key = "");

}  // namespace blomers::wire
