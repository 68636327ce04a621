// Asks each named peer for a passport, until it answers.
#pragma once

#include <list>

#include "db/federation/site_store.hpp"
#include "scheduler/federation/links/certificate_chains.hpp"
#include "scheduler/federation/settings.hpp"
#include "wire/single_call.hpp"

namespace blomers::service {

class Joining {
 public:
  /// Takes up the stored passports, and tells `joined` of their peers and of each later one.
  Joining(wire::EventLoop& loop, db::SiteStore& store, CertificateChains& chains,
          std::function<void(const federation::Contact&)> joined);

  /// Gives up the attempts so far, and begins those that these settings call for.
  void configure(const FederationSettings& settings);

 private:
  struct Attempt {
    wire::Target target;
    std::string invitation;
    std::optional<wire::Timer> retry;
    std::optional<wire::SingleCall> errand;
    Seconds pause{0.1};
    std::string cause;  ///< as last logged
  };

  void add_attempt(wire::Target target, std::string invitation);
  void try_to_join(Attempt& attempt);
  void take_welcome(const wire::Endpoint& peer, const Json& welcome);

  wire::EventLoop& loop_;
  db::SiteStore& store_;
  CertificateChains& chains_;
  std::function<void(const federation::Contact&)> joined_;
  std::list<Attempt> attempts_;
};

}  // namespace blomers::service
