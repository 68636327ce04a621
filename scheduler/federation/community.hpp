// A scheduler's dealings with other sites: their parts, wired together.
#pragma once

#include "scheduler/federation/absentees.hpp"
#include "scheduler/federation/allies.hpp"
#include "scheduler/federation/directory.hpp"
#include "scheduler/federation/joining.hpp"
#include "scheduler/federation/quotes.hpp"
#include "scheduler/federation/reception.hpp"

namespace blomers::service {

class Community final : private community::Workplace {
 public:
  /// `self` lacks its ID, which comes from the pool's authority.
  Community(Premises premises, Gatekeeper& gatekeeper, community::Contact self,
            const CommunitySettings& settings);
  /// Takes leave of the neighbours.
  ~Community() override;

  /// A change of `trust_sockets` takes a restart.
  void configure(const CommunitySettings& settings);
  Elsewhere& elsewhere() { return absentees_; }

 private:
  void quote(const community::Work& work, std::function<void(std::optional<Timestamp>)> answer) override;
  std::optional<std::string> profile(const community::Query& survey) override;
  bool may_go(community::JobId job, const community::Contact& site) override;
  bool enact(community::Agreement& agreement) override;

  void note_neighbours();
  void review_soon();
  void review();
  void leave(const wire::Call& call);

  Premises at_;
  tls::KeyPair authority_;
  db::SiteStore store_;
  Passports passports_;
  community::Contact self_;
  CommunitySettings settings_;
  Instant settled_at_;  ///< until then the nodes are being heard from, and their absence proves nothing
  Couriers couriers_;
  Border border_;
  Registry registry_;
  LiveSite site_;
  Joining joining_;
  Quotes quotes_;
  Reception reception_;
  Escorts escorts_;
  Referrals referrals_;
  Absentees absentees_;
  Directory directory_;
  Allies allies_;
  std::vector<community::SiteId> neighbours_;
  wire::Timer review_;
  wire::Timer rounds_;
};

}  // namespace blomers::service
