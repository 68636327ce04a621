// Finds a working address of another site's scheduler, and checks that the user can reach its nodes.
#pragma once

#include <deque>
#include <list>

#include "dispatch/dispatcher/engine_router.hpp"
#include "dispatch/engines/child.hpp"
#include "protocol/federation/contact.hpp"
#include "wire/single_call.hpp"

namespace blomers::dispatch {

/// Tries the site's address, and then its socket.
class SiteConnector {
 public:
  struct Address {
    wire::Target target;
    bool same_machine = false;
  };
  /// Called once, with a working address or else a cause. It must not destroy the connector.
  using Done = std::function<void(const std::optional<Address>&, const std::string& cause)>;

  SiteConnector(wire::EventLoop& loop, const federation::Contact& site, Done done);

 private:
  void try_next();

  wire::EventLoop& loop_;
  federation::SiteId id_;
  Done done_;
  std::deque<wire::Target> targets_;
  std::string cause_;
  std::list<wire::SingleCall> calls_;
  wire::Timer next_;
};

/// Answers the call "sites.probe", by trying the site's engine on one of its nodes.
class Probe {
 public:
  Probe(wire::EventLoop& loop, const wire::Call& call, std::string ssh_config);

  bool answered() const { return answered_; }

 private:
  void try_node(const SiteConnector::Address& address);
  void answer(const std::string& obstacle);

  wire::EventLoop& loop_;
  wire::Call call_;
  std::string ssh_config_;
  bool answered_ = false;
  bool has_output_ = false;
  std::optional<Child> tool_;
  SiteConnector connector_;
};

/// The engine that a site names for hosted jobs. Throws an InputError.
EngineKind host_engine(const std::string& name);

}  // namespace blomers::dispatch
