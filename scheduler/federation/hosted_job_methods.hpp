// The host's care of its guests: their dispatchers' way in, their home sites' questions, and their reports.
#pragma once

#include "scheduler/federation/agreement_store.hpp"
#include "scheduler/federation/hosted_job_report.hpp"
#include "scheduler/federation/links/inbound_links.hpp"
#include "scheduler/federation/live_site.hpp"

namespace blomers::service {

class HostedJobMethods {
 public:
  /// Passes are derived from `secret`, so none is stored, and all outlast a restart.
  HostedJobMethods(const SchedulerParts& parts, InboundLinks& border, LiveSite& site,
                   const AgreementStore& registry, std::string secret);

  void set_engine(std::string engine) { engine_ = std::move(engine); }
  /// Reports on each guest. With `may_return`, gives back those that have not begun and would break their
  /// promise.
  void review(bool may_return);

 private:
  void show_door(const wire::Call& call) const;
  void let_in(const wire::Call& call);
  void answer_home(const federation::Contact& from, const wire::Call& call) const;
  void review(const federation::Agreement& agreement, bool may_return);
  std::string pass_for(queue::JobId guest) const;

  const SchedulerParts& at_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  std::string secret_;
  std::string engine_;
  wire::Methods guest_methods_;
  std::map<const wire::Connection*, queue::JobId> dispatchers_;
};

}  // namespace blomers::service
