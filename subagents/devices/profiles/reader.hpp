// Amends a reading of the standard MIBs from the maker's. It does no input or output.
#pragma once

#include <optional>
#include <span>

#include "reports/report.hpp"
#include "subagents/devices/profiles/rows.hpp"

namespace blomers::snmp {

/// For one resource of one device. Each poll calls `begin`, then `read` for as long as there is a `query`,
/// then `amend`. It tries the device's rules in turn, and starts later polls with the one that worked.
class ProfileReader {
 public:
  /// The user's `own` profiles must outlive it.
  ProfileReader(reports::Resource resource, std::span<const Profile> own) : resource_(resource), own_(own) {}

  /// Whether profiles describe this resource at all.
  bool applies() const;

  void begin(const Oid& object_id, const reports::Reading& standard);
  std::optional<Query> query() const;
  void read(const Answers& answers);
  /// The device has stopped answering, so no more rules are tried in this poll.
  void give_up();
  reports::Reading amend(reports::Reading standard) const;

  /// Whether a rule gave the latest reading, and if so, the name of its profile.
  bool has_worked() const { return working_.has_value(); }
  const std::string& name() const { return rules_[working_.value()].profile->name; }

 private:
  reports::Resource resource_;
  std::span<const Profile> own_;
  Oid object_id_;
  std::vector<ChosenRule> rules_;
  std::optional<std::size_t> working_;
  int polls_until_search_ = 0;
  std::vector<std::size_t> untried_;  ///< in this poll, last first
  std::vector<ProfileRow> rows_;
};

}  // namespace blomers::snmp
