// A profile: where in its maker's MIBs a family of devices gives its processors, memory and storage.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"
#include "reports/resource.hpp"
#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

/// What an object of a rule tells.
enum class Quantity { used_percent, free_percent, total, used, free, buffers, cached, unit, name, only_if };

/// An OID, or the arcs that follow a start which is known later.
struct OidPattern {
  enum class Start {
    root,
    under,   ///< the rule's `under`
    model,   ///< the device's sysObjectID
    family,  ///< that without its last arc
  };

  Start start = Start::root;
  Oid arcs;

  friend bool operator==(const OidPattern&, const OidPattern&) = default;
};

/// One way to read one resource.
struct Rule {
  reports::Resource resource = reports::Resource::cpu;
  std::vector<OidPattern> under;                        ///< the rule is tried under each in turn
  std::map<Quantity, std::vector<OidPattern>> objects;  ///< in each row, the first that has a value counts
  Bytes unit{1};                                        ///< of sizes
  double scale = 1;                                     ///< of percentages
  std::string after;                                    ///< in a text, the number follows this
  Oid index_ends;                                       ///< other rows do not count
  std::string label;                                    ///< of a file system that has no name
  bool fallback = false;                                ///< only for a device whose standard MIBs say nothing

  friend bool operator==(const Rule&, const Rule&) = default;
};

struct Profile {
  std::string name;             ///< its file's, without ".toml"
  std::vector<Oid> object_ids;  ///< it is for a sysObjectID within any of these
  std::vector<Rule> rules;

  friend bool operator==(const Profile&, const Profile&) = default;
};

/// Throws an InputError with the file, the line and the cause.
Profile parse_profile(std::string_view toml, const std::filesystem::path& file);

/// Each "*.toml" of the folder, in the order of their names. Throws as `parse_profile`.
std::vector<Profile> read_profiles(const std::filesystem::path& folder);

/// Those of mibs/profiles/, which are parsed when they are first asked for.
const std::vector<Profile>& shipped_profiles();

}  // namespace blomers::snmp
