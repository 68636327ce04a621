// Serves hosted jobs: admits their dispatchers, answers their home sites, and reports their progress.
#pragma once

#include "scheduler/federation/delegation/agreement_store.hpp"
#include "scheduler/federation/delegation/hosted_job_report.hpp"
#include "scheduler/federation/delegation/live_site.hpp"
#include "scheduler/federation/links/inbound_links.hpp"

namespace blomers::federation {

class HostedJobMethods {
 public:
  /// Access tokens are derived from `secret`, so they survive a restart without being stored.
  HostedJobMethods(wire::Methods& methods, const SchedulerFacade& scheduler, InboundLinks& inbound,
                   LiveSite& site, const AgreementStore& agreements, std::string secret);

  void set_engine(std::string engine) { engine_ = std::move(engine); }
  /// Reports on each hosted job. With `may_return`, gives back those that have not started and would miss
  /// their promised end.
  void review(bool may_return);

 private:
  void describe_access(const wire::Call& call) const;
  void admit_dispatcher(const wire::Call& call);
  void answer_home(const Contact& from, const wire::Call& call) const;
  void review(JobId id, Timestamp promised_end, bool may_return);
  std::string token_for(JobId job) const;

  const wire::Methods& methods_;
  const SchedulerFacade& scheduler_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  std::string secret_;
  std::string engine_;
  wire::Methods dispatcher_methods_;
  std::map<const wire::Connection*, JobId> dispatchers_;
};

}  // namespace blomers::federation
