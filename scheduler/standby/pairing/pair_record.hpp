// What a scheduler keeps of its place in a pair. Unlike the database, it is this machine's own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/units.hpp"
#include "wire/net/scheduler_pair.hpp"

namespace blomers::standby {

/// Its `id` is the fingerprint of its TLS key, so a replaced key of the authority cannot forge one. Its
/// `socket` is set only if both are on one machine, and is then how the other reaches it.
using Member = wire::SchedulerPair::Member;

struct PairRecord {
  std::string pair;    ///< the pair's ID
  std::string secret;  ///< for the proofs of terms
  std::string private_key;
  Member self;
  std::optional<Member> peer;  ///< nothing once the standby has been removed
  bool is_primary = false;
  std::int64_t term = 1;
  /// Of a primary: it acknowledges nothing without its standby. Of a standby: it was last told so.
  bool in_step = false;
  bool has_copy = false;
  bool diverged = false;   ///< it has gone on alone as the primary, and another has replaced it
  bool automatic = false;  ///< the primary keeps its record in etcd
  std::string site;        ///< the first primary's name for it

  /// Nothing if the state folder has none. Throws an InputError if it is damaged or of a newer version.
  static std::optional<PairRecord> load(const std::filesystem::path& folder);
  /// Durably. Throws an Error.
  void save(const std::filesystem::path& folder) const;

  /// The peer's, which must exist. Nothing until a new standby has said where it listens.
  std::optional<wire::Endpoint> peer_endpoint() const;
  std::string proof_of(std::int64_t of_term) const;
  /// The record of a primary that has learned of its successor's term.
  PairRecord deposed(std::int64_t new_term) const;

  friend bool operator==(const PairRecord&, const PairRecord&) = default;
};

/// Where clients and the peer reach a scheduler that listens on `bound`. If that is every interface and there
/// is no `public_host`, the host stays that of the `earlier` address.
std::string public_address(const wire::Endpoint& bound, const std::string& public_host,
                           const std::string& earlier);

}  // namespace blomers::standby
