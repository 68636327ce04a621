// Chooses the jobs to offer to other sites: those that have not started, and fit nowhere or would be late.
#pragma once

#include "scheduler/federation/delegation/dispatcher_routes.hpp"

namespace blomers::federation {

class DelegationCandidates {
 public:
  DelegationCandidates(const Clock& clock, const SchedulerFacade& scheduler, LiveSite& site,
                       const DispatcherRoutes& routes)
      : clock_(clock), scheduler_(scheduler), site_(site), routes_(routes), last_return_(clock.monotonic()) {}

  /// Starts and stops searches for hosts, according to the current plan.
  void review();
  /// Whether the site has been told to join others, and so may soon have neighbours.
  void expect_neighbours(bool expected) { expects_neighbours_ = expected; }

  /// As `service::RemoteJobs::remark_on`.
  std::function<void(Json&)> remark_on(JobId id) const;

 private:
  struct Candidate {
    std::optional<Work> work;  ///< none if the job is too large
    Instant since;
  };

  bool is_seeking(JobId id) const;

  const Clock& clock_;
  const SchedulerFacade& scheduler_;
  LiveSite& site_;
  const DispatcherRoutes& routes_;
  std::map<JobId, Candidate> candidates_;
  bool expects_neighbours_ = false;
  std::size_t delegated_count_ = 0;
  Instant last_return_;
};

}  // namespace blomers::federation
