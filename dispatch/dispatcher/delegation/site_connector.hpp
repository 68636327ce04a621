// Finds the way to another site's scheduler, and whether the user may work on its nodes.
#pragma once

#include <deque>
#include <list>

#include "dispatch/dispatcher/engine_router.hpp"
#include "dispatch/engines/child.hpp"
#include "scheduler/federation/negotiation/message.hpp"
#include "wire/single_call.hpp"

namespace blomers::dispatch {

/// Tries the site's address, and then its socket.
class SiteConnector {
 public:
  struct Way {
    wire::Target target;
    bool same_machine = false;
  };
  /// Called once, with a way or else a cause. It must not destroy the approach.
  using Done = std::function<void(const std::optional<Way>&, const std::string& cause)>;

  SiteConnector(wire::EventLoop& loop, const federation::Contact& site, Done done);

 private:
  void try_next();

  wire::EventLoop& loop_;
  federation::SiteId id_;
  Done done_;
  std::deque<wire::Target> targets_;
  std::string cause_;
  std::list<wire::SingleCall> knocks_;
  wire::Timer next_;
};

/// Answers the call "sites.probe", by trying the site's engine on one of its nodes.
class Probe {
 public:
  Probe(wire::EventLoop& loop, const wire::Call& call, std::string ssh_config);

  bool answered() const { return answered_; }

 private:
  void try_node(const SiteConnector::Way& way);
  void answer(const std::string& obstacle);

  wire::EventLoop& loop_;
  wire::Call call_;
  std::string ssh_config_;
  bool answered_ = false;
  bool has_output_ = false;
  std::optional<Child> tool_;
  SiteConnector approach_;
};

/// The engine that a site names for its guests. Throws an InputError.
EngineKind guest_engine(const std::string& name);

}  // namespace blomers::dispatch
