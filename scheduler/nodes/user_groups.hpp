// Which of the system's groups a user is in, for the quotas of groups that list no members.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "planner/model/pool.hpp"

namespace blomers::nodes {

/// For any thread. A directory service may be slow, so an answer is kept for five minutes.
class UserGroups {
 public:
  /// Makes the user a member of each such quota whose group they are in.
  void add_member(std::vector<model::Quota>& quotas, const std::string& user);

 private:
  struct Answer {
    Instant given;
    std::set<std::string> groups;
  };

  std::set<std::string> groups_of(const std::string& user);

  std::mutex mutex_;
  std::map<std::string, Answer> answers_;  ///< by user
};

}  // namespace blomers::nodes
