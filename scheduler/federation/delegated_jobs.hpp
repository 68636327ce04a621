// Lets users follow, explain and cancel their jobs from home while other sites have them.
#pragma once

#include "scheduler/federation/delegation_candidates.hpp"
#include "scheduler/queue/methods/remote_jobs.hpp"

namespace blomers::service {

class DelegatedJobs final : public RemoteJobs {
 public:
  DelegatedJobs(const SchedulerParts& parts, OutboundLinks& outbound, LiveSite& site,
                const AgreementStore& registry, const DispatcherRoutes& routes,
                const DelegationCandidates& referrals)
      : at_(parts),
        outbound_(outbound),
        site_(site),
        agreements_(registry),
        routes_(routes),
        candidates_(referrals) {}

  std::vector<queue::JobId> jobs_away() const override;
  void describe(const db::JobRow& row, Json& summary) const override;
  void require_ours_alone(const db::JobRow& row) const override;
  void recall(queue::JobId id) override;
  bool is_hosted(const db::JobRow& row) const override { return hosting_of(row).has_value(); }
  void get(const wire::Call& call, const db::JobRow& row, const Json& summary, bool as_owner) override;
  void explain(const wire::Call& call, const db::JobRow& row) override;
  std::function<void(Json&)> remark_on(queue::JobId id) const override { return candidates_.remark_on(id); }

 private:
  /// The agreement under which the job is away, or under which it ended.
  std::optional<federation::Agreement> hosting_of(const db::JobRow& row) const;
  void ask_host(const federation::Agreement& agreement, const char* method, const wire::Call& call,
                bool as_owner, wire::OnAnswer on_answer);

  const SchedulerParts& at_;
  OutboundLinks& outbound_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  const DispatcherRoutes& routes_;
  const DelegationCandidates& candidates_;
};

}  // namespace blomers::service
