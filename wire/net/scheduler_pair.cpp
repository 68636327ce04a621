#include "wire/net/scheduler_pair.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/json.hpp"

namespace blomers::wire {

SchedulerPair SchedulerPair::from_json(const Json& json) {
  SchedulerPair pair{required_member<std::string>(json, "id"), required_member<std::int64_t>(json, "term"),
                     required_member<std::string>(json, "proof"),
                     optional_member<bool>(json, "automatic").value_or(false)};
  const Json& listed = member(json, "members");
  if (!listed.is_array() || listed.size() != 2) refuse_member("members", "a list of two");
  for (const Json& each : listed) {
    const Member& added = pair.members.emplace_back(Member{
        required_member<std::string>(each, "id"), optional_member<std::string>(each, "address").value_or(""),
        optional_member<std::string>(each, "socket").value_or("")});
    if (!added.address.empty() && Endpoint::parse(added.address, scheduler_port).is_unix())
      refuse_member("address", "HOST:PORT");
  }
  return pair;
}

Json SchedulerPair::to_json() const {
  Json listed = Json::array();
  for (const Member& each : members) {
    Json& entry = listed.emplace_back(Json{{"id", each.id}});
    if (!each.address.empty()) entry["address"] = each.address;
    if (!each.socket.empty()) entry["socket"] = each.socket;
  }
  return {{"id", id}, {"term", term}, {"proof", proof}, {"automatic", automatic}, {"members", listed}};
}

std::optional<KnownPair> KnownPair::load(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return std::nullopt;
  try {
    const Json json = parse_json(read_file(file, kibibytes(64)));
    return KnownPair{SchedulerPair::from_json(member(json, "pair")),
                     required_member<std::string>(json, "named")};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void KnownPair::save(const std::filesystem::path& file) const {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  replace_file(file, dump_json({{"pair", pair.to_json()}, {"named", named}}, 2) + '\n');
}

std::vector<Endpoint> KnownPair::endpoints(const Endpoint& given, bool has_identity) const {
  std::vector<Endpoint> found;
  for (const SchedulerPair::Member& each : pair.members) {
    if (each.id == named) {
      found.push_back(given);
    } else if (given.is_unix() && !each.socket.empty()) {
      found.push_back(Endpoint::unix_socket(each.socket));
    } else if (!each.address.empty() && (has_identity || !given.is_unix())) {
      found.push_back(Endpoint::parse(each.address, scheduler_port));
    }
  }
  if (std::ranges::count(found, given) == 0) found.push_back(given);
  return found;
}

}  // namespace blomers::wire
