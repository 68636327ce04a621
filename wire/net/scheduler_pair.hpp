// A primary scheduler and its standby, as their clients are told of them and remember them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json_fwd.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::wire {

/// The method that describes the pair, and the notification of a change in it.
constexpr std::string_view schedulers_method = "site.schedulers";

struct SchedulerPair {
  struct Member {
    std::string id;
    std::string address;  ///< HOST:PORT; empty if it has none
    std::string socket;   ///< empty unless it is on the client's machine

    friend bool operator==(const Member&, const Member&) = default;
  };

  std::string id;
  std::int64_t term = 0;        ///< grows with each promotion
  std::string proof;            ///< of the term; a former primary that is shown it steps down
  bool automatic = false;       ///< whether the standby takes over by itself
  std::vector<Member> members;  ///< the primary first

  /// Throws an InputError.
  static SchedulerPair from_json(const Json& json);
  Json to_json() const;

  friend bool operator==(const SchedulerPair&, const SchedulerPair&) = default;
};

/// What a client has learned through the one address that it was given.
struct KnownPair {
  SchedulerPair pair;
  std::string named;  ///< the ID of the member at that address

  /// Nothing if the file is missing or cannot be read: it is written again at the next connection.
  static std::optional<KnownPair> load(const std::filesystem::path& file);
  /// Throws an Error.
  void save(const std::filesystem::path& file) const;

  /// Where to look for the primary, the likeliest first. A client of a Unix socket is known only on its own
  /// machine, so it tries another only if it `has_identity`: a token or a certificate.
  std::vector<Endpoint> endpoints(const Endpoint& given, bool has_identity) const;

  friend bool operator==(const KnownPair&, const KnownPair&) = default;
};

}  // namespace blomers::wire
