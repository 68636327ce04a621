// Chooses the rules for a device by its sysObjectID.
#pragma once

#include <span>

#include "subagents/devices/profiles/profile.hpp"
#include "subagents/smi/answers.hpp"

namespace blomers::snmp {

/// A rule, as it applies to one device.
struct ChosenRule {
  const Profile* profile = nullptr;
  const Rule* rule = nullptr;
  Oid under;
  Oid object_id;

  /// The whole OIDs of a quantity; none if the rule lacks it.
  std::vector<Oid> objects(Quantity quantity) const;
  Query query() const;
};

/// In the order in which to try them: the user's `own` profiles before the shipped ones, and then the closer
/// match first. An own profile replaces a shipped one of its name. The result points into `own`.
std::vector<ChosenRule> choose_rules(std::span<const Profile> own, const Oid& object_id,
                                     reports::Resource resource);

/// The sysObjectID, which some devices give as text. Empty if there is none.
Oid object_id_in(const Answers& answers);

}  // namespace blomers::snmp
