#include "scheduler/nodes/user_groups.hpp"

#include <grp.h>
#include <pwd.h>

#include <algorithm>

namespace blomers::nodes {
namespace {

std::set<std::string> system_groups_of(const std::string& user) {
  std::vector<char> strings(1 << 20);  // a group's entry lists all its members
  passwd account{};
  passwd* found = nullptr;
  ::getpwnam_r(user.c_str(), &account, strings.data(), strings.size(), &found);
  if (found == nullptr) return {};
  std::vector<gid_t> ids(64);
  int count = static_cast<int>(ids.size());
  while (::getgrouplist(user.c_str(), account.pw_gid, ids.data(), &count) < 0 && count > std::ssize(ids))
    ids.resize(count);
  ids.resize(std::min<std::size_t>(ids.size(), count));
  std::set<std::string> names;
  for (const gid_t id : ids) {
    group entry{};
    group* named = nullptr;
    ::getgrgid_r(id, &entry, strings.data(), strings.size(), &named);
    if (named != nullptr) names.insert(entry.gr_name);
  }
  return names;
}

}  // namespace

void UserGroups::add_member(std::vector<model::Quota>& quotas, const std::string& user) {
  if (std::ranges::none_of(quotas, &model::Quota::system_group)) return;
  const std::set<std::string> groups = groups_of(user);
  for (model::Quota& quota : quotas) {
    if (quota.system_group && groups.contains(quota.group) && std::ranges::count(quota.members, user) == 0)
      quota.members.push_back(user);
  }
}

std::set<std::string> UserGroups::groups_of(const std::string& user) {
  constexpr Seconds lifetime{300};
  const Instant now = system_clock().monotonic();
  std::unique_lock lock(mutex_);
  if (const auto known = answers_.find(user); known != answers_.end() && now - known->second.given < lifetime)
    return known->second.groups;
  lock.unlock();
  std::set<std::string> groups = system_groups_of(user);
  lock.lock();
  answers_[user] = {now, groups};
  return groups;
}

}  // namespace blomers::nodes
