// Which of this site's jobs look for another: those that have not begun, and fit nowhere or would be late.
#pragma once

#include "scheduler/federation/dispatcher_routes.hpp"

namespace blomers::service {

class DelegationCandidates {
 public:
  DelegationCandidates(const SchedulerParts& parts, LiveSite& site, const DispatcherRoutes& routes)
      : at_(parts), site_(site), routes_(routes), last_homecoming_(parts.clock.monotonic()) {}

  /// Begins and ends searches, as the plan in force has it.
  void review();
  /// Whether the site has been told to join others, and so may soon have neighbours.
  void expect_company(bool expected) { expects_company_ = expected; }

  /// As `RemoteJobs::remark_on`.
  std::function<void(Json&)> remark_on(queue::JobId id) const;

 private:
  struct Referral {
    std::optional<federation::Work> work;  ///< none if the job is too large
    Instant since;
  };

  /// Null unless the job may leave, and would gain by it.
  const model::PlannedJob* wanting(const queue::QueuedJob& job) const;
  bool is_hopeful(queue::JobId id) const;

  const SchedulerParts& at_;
  LiveSite& site_;
  const DispatcherRoutes& routes_;
  std::map<queue::JobId, Referral> candidates_;
  bool expects_company_ = false;
  std::size_t away_ = 0;
  Instant last_homecoming_;
};

}  // namespace blomers::service
