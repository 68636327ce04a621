// Answers "jobs.*" at the home site for jobs that are delegated to other sites.
#pragma once

#include "scheduler/federation/delegation/delegation_candidates.hpp"
#include "scheduler/queue/queries/remote_jobs.hpp"

namespace blomers::federation {

class DelegatedJobs final : public service::RemoteJobs {
 public:
  DelegatedJobs(const SchedulerFacade& scheduler, OutboundLinks& outbound, LiveSite& site,
                const AgreementStore& agreements, const DispatcherRoutes& routes,
                const DelegationCandidates& candidates)
      : scheduler_(scheduler),
        outbound_(outbound),
        site_(site),
        agreements_(agreements),
        routes_(routes),
        candidates_(candidates) {}

  std::vector<JobId> delegated_jobs() const override;
  void describe(const db::JobRow& row, Json& summary) const override;
  void require_local(const db::JobRow& row) const override;
  void recall(JobId id) override;
  bool runs_remotely(const db::JobRow& row) const override { return delegation_of(row).has_value(); }
  void get(const wire::Call& call, const db::JobRow& row, const Json& summary, bool as_owner) override;
  void explain(const wire::Call& call, const db::JobRow& row) override;
  std::function<void(Json&)> remark_on(JobId id) const override { return candidates_.remark_on(id); }

 private:
  /// The agreement under which the job is delegated, or under which it ended.
  std::optional<Agreement> delegation_of(const db::JobRow& row) const;
  void ask_host(const Agreement& agreement, const char* method, const wire::Call& call, bool as_owner,
                wire::OnAnswer on_answer);

  const SchedulerFacade& scheduler_;
  OutboundLinks& outbound_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  const DispatcherRoutes& routes_;
  const DelegationCandidates& candidates_;
};

}  // namespace blomers::federation
