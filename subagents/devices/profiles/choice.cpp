#include "subagents/devices/profiles/choice.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace blomers::snmp {
namespace {

Oid whole_oid(const OidPattern& pattern, const Oid& under, const Oid& object_id) {
  Oid oid;
  if (pattern.start == OidPattern::Start::under) oid = under;
  if (pattern.start == OidPattern::Start::model || pattern.start == OidPattern::Start::family)
    oid = object_id;
  if (pattern.start == OidPattern::Start::family) oid.pop_back();
  oid.insert(oid.end(), pattern.arcs.begin(), pattern.arcs.end());
  return oid;
}

/// The length of the longest of its OIDs that holds `object_id`; 0 if none does.
std::size_t closeness(const Profile& profile, const Oid& object_id) {
  std::size_t longest = 0;
  for (const Oid& subtree : profile.object_ids) {
    if (is_within(object_id, subtree)) longest = std::max(longest, subtree.size());
  }
  return longest;
}

std::vector<const Profile*> matching(std::span<const Profile> profiles, const Oid& object_id) {
  std::vector<const Profile*> found;
  for (const Profile& profile : profiles) {
    if (closeness(profile, object_id) > 0) found.push_back(&profile);
  }
  std::ranges::stable_sort(found, std::greater{},
                           [&](const Profile* profile) { return closeness(*profile, object_id); });
  return found;
}

}  // namespace

std::vector<Oid> ChosenRule::objects(Quantity quantity) const {
  std::vector<Oid> oids;
  if (const auto found = rule->objects.find(quantity); found != rule->objects.end()) {
    for (const OidPattern& pattern : found->second) oids.push_back(whole_oid(pattern, under, object_id));
  }
  return oids;
}

Query ChosenRule::query() const {
  Query query;
  for (const auto& [quantity, patterns] : rule->objects) {
    for (const Oid& oid : objects(quantity)) {
      // Unless it ends in 0, it may be a column or one of its cells.
      query.instances.push_back(oid);
      if (oid.back() != 0) query.columns.push_back(oid);
    }
  }
  return query;
}

std::vector<ChosenRule> choose_rules(std::span<const Profile> own, const Oid& object_id,
                                     reports::Resource resource) {
  std::vector<const Profile*> profiles = matching(own, object_id);
  for (const Profile* shipped : matching(shipped_profiles(), object_id)) {
    if (std::ranges::count(own, shipped->name, &Profile::name) == 0) profiles.push_back(shipped);
  }
  std::vector<ChosenRule> chosen;
  for (const Profile* profile : profiles) {
    for (const Rule& rule : profile->rules) {
      if (rule.resource != resource) continue;
      if (rule.under.empty()) chosen.push_back({profile, &rule, {}, object_id});
      for (const OidPattern& under : rule.under)
        chosen.push_back({profile, &rule, whole_oid(under, {}, object_id), object_id});
    }
  }
  return chosen;
}

Oid object_id_in(const Answers& answers) {
  Oid object_id = answers.value(sys_object_id()).oid;
  const std::string text = answers.text(sys_object_id());
  for (const std::string_view arc : split(text, "."))
    object_id.push_back(parse_number<std::uint32_t>(arc).value_or(0));
  // With a rule's arcs, it must stay within SNMP's limit of 128.
  constexpr std::size_t longest = 32;
  return object_id.size() <= longest ? object_id : Oid{};
}

}  // namespace blomers::snmp
