// The users' dispatchers, as the home site sees them: which sites each can reach, and which jobs it must
// follow.
#pragma once

#include "scheduler/federation/links/couriers.hpp"
#include "scheduler/federation/live_site.hpp"
#include "scheduler/federation/registry.hpp"

namespace blomers::service {

class Escorts {
 public:
  Escorts(const Premises& premises, Couriers& couriers, LiveSite& site, const Registry& registry);

  /// As `Workplace::may_go`. If that is not known yet it says no, finds out, and renews the searches.
  bool may_go(queue::JobId job, const community::Contact& site);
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

  struct Escort {
    std::weak_ptr<wire::Connection> connection;
    std::string user;
    std::string key;  ///< of the submission that it serves
    std::vector<queue::JobId> jobs;
    std::map<community::SiteId, Reach> reach;
    std::set<std::string> passes;  ///< of the jobs that it follows

    bool serves_all() const { return key.empty() && jobs.empty(); }
  };

  void enlist(const wire::Call& call);
  void probe(const std::shared_ptr<Escort>& escort, const community::Contact& site);
  void send_after(Escort& escort, const community::Agreement& agreement, bool over) const;
  std::shared_ptr<Escort> escort_of(queue::JobId job) const;

  const Premises& at_;
  Couriers& couriers_;
  LiveSite& site_;
  const Registry& registry_;
  std::vector<std::shared_ptr<Escort>> escorts_;
};

}  // namespace blomers::service
