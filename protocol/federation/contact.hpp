// A site's identity and addresses, as schedulers send them to each other and to dispatchers.
#pragma once

#include <string>
#include <string_view>

#include "core/json_fwd.hpp"

namespace blomers::federation {

using SiteId = std::string;

/// The fewest characters of an ID that may stand for it.
constexpr std::size_t short_id_length = 12;

struct Contact {
  SiteId id;
  std::string name;
  std::string address;  ///< HOST:PORT, if it has one
  std::string socket;   ///< for sites on the same machine

  friend bool operator==(const Contact&, const Contact&) = default;
};

Json to_json(const Contact& contact);
/// Throws an InputError.
Contact contact_from_json(const Json& json);

/// A string member from another site; empty if it is missing. Throws an InputError if it is too long.
std::string bounded_text(const Json& json, std::string_view key, std::size_t max_bytes = 300);

}  // namespace blomers::federation
