// The methods "sites.list", "sites.find" and "sites.glue", and this site's answers to those of others.
#pragma once

#include "scheduler/federation/agreement_store.hpp"
#include "scheduler/federation/live_site.hpp"

namespace blomers::service {

class Directory {
 public:
  Directory(const SchedulerParts& parts, LiveSite& site, const AgreementStore& registry);

  /// As `LocalScheduler::profile`.
  std::optional<std::string> profile(const federation::Query& survey) const;

 private:
  using Sightings = std::vector<federation::Site::Sighting>;

  void list(const wire::Call& call);
  void answer_listings();
  void find(const wire::Call& call);
  /// Includes this site.
  void survey(const federation::Work& work, std::function<void(Sightings)> done);
  Json recent_work() const;

  const SchedulerParts& at_;
  LiveSite& site_;
  const AgreementStore& agreements_;
  std::vector<wire::Call> listings_;  ///< they share one survey
  Sightings census_;
  Instant census_lasts_until_;
  int finds_ = 0;
};

}  // namespace blomers::service
