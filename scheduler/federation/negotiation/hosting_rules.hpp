// An administrator's limits on hosting: for which sites, how much, and when.
#pragma once

#include "planner/model/hours.hpp"
#include "scheduler/federation/negotiation/message.hpp"

namespace blomers::federation {

/// The unfinished jobs that a site hosts.
struct HostedLoad {
  int jobs = 0;
  Seconds core_time{0};
};

struct HostingRules {
  std::vector<std::string> serve;  ///< as `is_named` reads them; every site if empty
  int max_jobs = 16;
  std::optional<Seconds> core_time;  ///< of all hosted jobs together
  model::WeeklyHours hours;

  /// The checks that need no plan.
  bool admit(const Contact& home, const Work& work, HostedLoad hosted_load) const;
  /// Work is taken only while the site is open, and if it ends before the site closes.
  bool open_throughout(model::Period period) const;
};

bool looks_like_id(const std::string& name);

/// Whether one of `names` is the site's name, which it chooses itself, or the start of its ID.
bool is_named(const Contact& site, const std::vector<std::string>& names);

}  // namespace blomers::federation
