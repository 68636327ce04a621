// Tracks, at the home site, which sites each dispatcher can reach and which delegated jobs it follows.
#pragma once

#include "scheduler/federation/delegation/agreement_store.hpp"
#include "scheduler/federation/delegation/live_site.hpp"
#include "scheduler/federation/links/outbound_links.hpp"

namespace blomers::federation {

class DispatcherRoutes {
 public:
  DispatcherRoutes(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock,
                   const SchedulerFacade& scheduler, OutboundLinks& outbound, LiveSite& site,
                   const AgreementStore& agreements);

  /// As `LocalScheduler::may_delegate`. If the answer is unknown it says no, probes the site, and
  /// restarts the searches on success.
  bool may_delegate(JobId job, const Contact& site);
  /// Tells dispatchers to follow newly delegated jobs, and to stop following those that are over.
  void review();

  bool has_dispatcher(JobId job) const { return follower_of(job) != nullptr; }
  /// Whether the job's dispatcher is still trying to reach some site.
  bool is_probing(JobId job) const;
  /// For each site that it cannot reach, why.
  std::vector<std::string> obstacles(JobId job) const;

 private:
  struct Reachability {
    enum class Verdict { awaited, yes, no } verdict = Verdict::awaited;
    std::string obstacle;
    Instant until;
  };

  struct Follower {
    std::weak_ptr<wire::Connection> connection;
    std::string user;
    std::string key;  ///< of the submission that it serves
    std::vector<JobId> jobs;
    std::map<SiteId, Reachability> reach;
    std::set<std::string> tokens;  ///< of the jobs that it follows

    bool serves_all() const { return key.empty() && jobs.empty(); }
  };

  void add_follower(const wire::Call& call);
  void probe(const std::shared_ptr<Follower>& follower, const Contact& site);
  void send_follow(Follower& follower, const Agreement& agreement, bool over) const;
  std::shared_ptr<Follower> follower_of(JobId job) const;

  wire::EventLoop& loop_;
  const Clock& clock_;
  const SchedulerFacade& scheduler_;
  OutboundLinks& outbound_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  std::vector<std::shared_ptr<Follower>> followers_;
};

}  // namespace blomers::federation
