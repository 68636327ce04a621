// What a site refuses to queue: priorities and reservations past a role's caps, and tasks past a quota.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/settings/keys.hpp"
#include "scheduler/nodes/user_groups.hpp"
#include "scheduler/queue/state/jobs/queue.hpp"
#include "wire/net/identity.hpp"

namespace blomers::service {

/// By default nothing is capped.
struct RoleCaps {
  int priority = model::max_priority;
  bool guaranteed = true;  ///< whether that class may be asked for, which outranks every priority
  std::optional<Seconds> reserved_time;  ///< the core time of all of a user's unfinished reservations
};

struct LimitSettings {
  RoleCaps submitter;
  RoleCaps admin;
  bool hide_gpus = false;  ///< from the tasks that ask for none
};

/// The keys under [limits]. `target` must outlive them.
std::vector<settings::Key> limit_keys(LimitSettings& target);

class SubmissionLimits {
 public:
  /// A job that is new or is queued again.
  struct Addition {
    const model::Job* job = nullptr;
    std::int64_t tasks = 0;  ///< that have yet to end
  };

  void configure(const LimitSettings& settings, std::vector<model::Quota> quotas);

  /// Throws an RpcError that names the limit. Otherwise the jobs count against later requests for as long as
  /// the result lives, which should be until they are in the queue.
  [[nodiscard]] std::shared_ptr<void> admit(const wire::Caller& caller, const std::vector<Addition>& added,
                                            const queue::Queue& queue);
  /// The same for a new definition of a queued job, with its ID. What the job had before is its to keep.
  void check_change(const wire::Caller& caller, const model::Job& job, const queue::Queue& queue);

 private:
  struct Totals {
    std::int64_t tasks = 0;
    Seconds reserved{0};
  };
  using TotalsByUser = std::map<std::string, Totals>;

  TotalsByUser totals_so_far(const queue::Queue& queue, bool with_reservations) const;
  void check_queued(const TotalsByUser& before, const TotalsByUser& more);

  LimitSettings settings_;
  std::vector<model::Quota> quotas_;  ///< if any limits the queued tasks
  nodes::UserGroups groups_;
  std::list<TotalsByUser> being_added_;
};

/// If one of the job's reservations looks like a task whose command was forgotten.
std::optional<std::string> reservation_warning(const model::Job& job, std::int64_t pool_cores);

}  // namespace blomers::service
