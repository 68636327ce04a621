// Joins the federation: asks each configured peer for a certificate chain until it answers.
#pragma once

#include <list>

#include "scheduler/federation/links/certificate_chains.hpp"
#include "scheduler/federation/peer_store.hpp"
#include "scheduler/federation/settings.hpp"
#include "wire/single_call.hpp"

namespace blomers::federation {

class Joining {
 public:
  /// Loads the stored chains. Calls `joined` for each stored peer, and for each one that is joined later.
  Joining(wire::EventLoop& loop, PeerStore& store, CertificateChains& chains,
          std::function<void(const Contact&)> joined);

  /// Cancels the current attempts, and starts those that these settings call for.
  void configure(const Settings& settings);

 private:
  struct Attempt {
    wire::Target target;
    std::string invitation;
    std::optional<wire::Timer> retry;
    std::optional<wire::SingleCall> call;
    Seconds pause{0.1};
    std::string cause;  ///< as last logged
  };

  void add_attempt(wire::Target target, std::string invitation);
  void try_to_join(Attempt& attempt);
  void store_acceptance(const wire::Endpoint& peer, const Json& acceptance);

  wire::EventLoop& loop_;
  PeerStore& store_;
  CertificateChains& chains_;
  std::function<void(const Contact&)> joined_;
  std::list<Attempt> attempts_;
};

}  // namespace blomers::federation
