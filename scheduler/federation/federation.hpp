// A scheduler's dealings with other sites: their parts, wired together.
#pragma once

#include "scheduler/federation/delegated_jobs.hpp"
#include "scheduler/federation/directory.hpp"
#include "scheduler/federation/hosted_job_methods.hpp"
#include "scheduler/federation/joining.hpp"
#include "scheduler/federation/quotes.hpp"
#include "scheduler/federation/shared_search.hpp"

namespace blomers::service {

class Federation final : private federation::LocalScheduler {
 public:
  /// `self` lacks its ID, which comes from the pool's authority.
  Federation(SchedulerParts parts, AccessControl& access_control, federation::Contact self,
             const FederationSettings& settings);
  /// Takes leave of the neighbours.
  ~Federation() override;

  /// A change of `trust_sockets` takes a restart.
  void configure(const FederationSettings& settings);
  RemoteJobs& elsewhere() { return delegated_jobs_; }

 private:
  void quote(const federation::Work& work, std::function<void(std::optional<Timestamp>)> answer) override;
  std::optional<std::string> profile(const federation::Query& survey) override;
  bool may_go(federation::JobId job, const federation::Contact& site) override;
  bool enact(federation::Agreement& agreement) override;

  void note_neighbours();
  void review_soon();
  void review();
  void leave(const wire::Call& call);

  SchedulerParts at_;
  tls::KeyPair authority_;
  db::SiteStore store_;
  CertificateChains chains_;
  federation::Contact self_;
  FederationSettings settings_;
  Instant settled_at_;  ///< until then the nodes are being heard from, and their absence proves nothing
  OutboundLinks outbound_;
  InboundLinks inbound_;
  AgreementStore agreements_;
  LiveSite site_;
  Joining joining_;
  Quotes quotes_;
  HostedJobMethods hosted_job_methods_;
  DispatcherRoutes routes_;
  DelegationCandidates candidates_;
  DelegatedJobs delegated_jobs_;
  Directory directory_;
  SharedSearch shared_search_;
  std::vector<federation::SiteId> neighbours_;
  wire::Timer review_;
  wire::Timer rounds_;
};

}  // namespace blomers::service
