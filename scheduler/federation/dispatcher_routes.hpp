// The users' dispatchers, as the home site sees them: which sites each can reach, and which jobs it must
// follow.
#pragma once

#include "scheduler/federation/agreement_store.hpp"
#include "scheduler/federation/links/outbound_links.hpp"
#include "scheduler/federation/live_site.hpp"

namespace blomers::service {

class DispatcherRoutes {
 public:
  DispatcherRoutes(const SchedulerParts& parts, OutboundLinks& outbound, LiveSite& site,
                   const AgreementStore& registry);

  /// As `LocalScheduler::may_go`. If that is not known yet it says no, finds out, and renews the searches.
  bool may_go(queue::JobId job, const federation::Contact& site);
  /// Sends dispatchers after the jobs that have left, and calls them back from those that are over.
  void review();

  bool attend(queue::JobId job) const { return escort_of(job) != nullptr; }
  /// Whether the job's dispatcher is still trying to reach some site.
  bool is_probing(queue::JobId job) const;
  /// For each site that it cannot reach, why.
  std::vector<std::string> obstacles(queue::JobId job) const;

 private:
  struct Reach {
    enum class Verdict { awaited, yes, no } verdict = Verdict::awaited;
    std::string obstacle;
    Instant until;
  };

  struct DelegationFollower {
    std::weak_ptr<wire::Connection> connection;
    std::string user;
    std::string key;  ///< of the submission that it serves
    std::vector<queue::JobId> jobs;
    std::map<federation::SiteId, Reach> reach;
    std::set<std::string> passes;  ///< of the jobs that it follows

    bool serves_all() const { return key.empty() && jobs.empty(); }
  };

  void enlist(const wire::Call& call);
  void probe(const std::shared_ptr<DelegationFollower>& escort, const federation::Contact& site);
  void send_after(DelegationFollower& escort, const federation::Agreement& agreement, bool over) const;
  std::shared_ptr<DelegationFollower> escort_of(queue::JobId job) const;

  const SchedulerParts& at_;
  OutboundLinks& outbound_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  std::vector<std::shared_ptr<DelegationFollower>> routes_;
};

}  // namespace blomers::service
