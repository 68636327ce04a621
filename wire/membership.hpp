// What a node or a user keeps after joining a pool: its scheduler, and a certificate to show it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "wire/dial.hpp"

namespace blomers::wire {

/// In an agent's state folder, or a user's configuration folder.
constexpr std::string_view membership_file_name = "membership.json";

struct Membership {
  Endpoint scheduler;
  std::string authority;  ///< its certificate
  tls::KeyPair own;

  /// Nothing if there is no such file. Throws an InputError if it is damaged or of a newer version.
  static std::optional<Membership> load(const std::filesystem::path& file);
  /// Durably, and for the owner's eyes only.
  void save(const std::filesystem::path& file) const;

  Target target() const;
  /// Once a third of the certificate's life has passed, which leaves a machine that is often off the rest.
  bool needs_renewal(Timestamp now) const;
};

/// Redeems an invitation, with a new key that never leaves this machine. Blocks, and throws.
Membership join_pool(const Endpoint& scheduler, std::string_view invitation, const std::string& name);

}  // namespace blomers::wire
