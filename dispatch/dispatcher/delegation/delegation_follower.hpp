// Follows the user's jobs to the sites that their scheduler delegates them to.
#pragma once

#include "dispatch/dispatcher/delegation/delegated_job_dispatcher.hpp"

namespace blomers::dispatch {

class DelegationFollower {
 public:
  /// Of the events, only `ended` is called.
  DelegationFollower(wire::EventLoop& loop, wire::Target home, EngineSettings settings,
                     Dispatcher::Scope scope, Dispatcher::Events events);

  /// Call once the jobs have ended: runs the loop, for a limited time, until their delegated tasks have too.
  void finish();

 private:
  void register_at_home();
  void follow(const Json& params);
  void sweep();

  wire::EventLoop& loop_;
  EngineSettings settings_;
  Dispatcher::Scope scope_;
  Dispatcher::Events events_;
  std::map<std::string, DelegatedJobDispatcher> jobs_;  ///< by access token
  std::list<Probe> probes_;
  wire::Timer sweep_;
  wire::Timer heartbeat_;
  wire::Methods methods_;
  wire::Link link_;
};

}  // namespace blomers::dispatch
