// The methods "sites.list", "sites.find" and "sites.glue", and this site's answers to those of others.
#pragma once

#include "scheduler/federation/live_site.hpp"
#include "scheduler/federation/registry.hpp"

namespace blomers::service {

class Directory {
 public:
  Directory(const Premises& premises, LiveSite& site, const Registry& registry);

  /// As `Workplace::profile`.
  std::optional<std::string> profile(const community::Query& survey) const;

 private:
  using Sightings = std::vector<community::Site::Sighting>;

  void list(const wire::Call& call);
  void answer_listings();
  void find(const wire::Call& call);
  /// Includes this site.
  void survey(const community::Work& work, std::function<void(Sightings)> done);
  Json recent_work() const;

  const Premises& at_;
  LiveSite& site_;
  const Registry& registry_;
  std::vector<wire::Call> listings_;  ///< they share one survey
  Sightings census_;
  Instant census_lasts_until_;
  int finds_ = 0;
};

}  // namespace blomers::service
