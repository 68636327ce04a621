// What the two schedulers of a pair say of themselves, whichever one calls.
#pragma once

#include <map>
#include <string>

#include "scheduler/standby/pairing/pair_record.hpp"
#include "wire/call.hpp"

namespace blomers::standby {

/// For each setting that both should share, a digest of its value.
using SettingDigests = std::map<std::string, std::string>;

struct Greeting {
  std::string pair;
  Member from;
  std::string to;  ///< the ID of the sender's peer; empty if it has none
  bool is_primary = false;
  std::int64_t term = 0;

  static Greeting of(const PairRecord& record);
  /// Throws an InputError.
  static Greeting from_json(const Json& json);
  Json to_json() const;

  /// Whether the primary of `record` must step down. Two that were both promoted by force may have one term,
  /// and then their IDs decide.
  bool outranks(const PairRecord& record) const;
  /// Whether each is the other's peer.
  bool matches(const PairRecord& record) const;
};

/// Whether the caller has the key of the record's peer, or is our own user on the socket.
bool is_from_peer(const wire::Call& call, const PairRecord& record);
/// Throws an RpcError unless the caller is our own user, or has a scheduler's certificate. Any such caller
/// gets a greeting, so that a standby learns of its removal.
void require_scheduler(const wire::Call& call);

}  // namespace blomers::standby
