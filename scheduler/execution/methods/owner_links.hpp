// Gives each node's agent its owner's hours, and follows what the agent says of that owner.
#pragma once

#include "scheduler/nodes/live_pool.hpp"

namespace blomers::service {

/// The hours go as plain times, two weeks ahead. So they hold while the scheduler is down, and whatever the
/// node's time zone is.
class OwnerLinks {
 public:
  OwnerLinks(wire::EventLoop& loop, const Clock& clock, nodes::LivePool& pool);

  /// For an agent that has answered tasks.watch.
  void attach(const std::string& address, wire::Connection& connection);

 private:
  struct Agent {
    std::weak_ptr<wire::Connection> connection;
    model::WeeklyHours hours;
    Instant sent;
  };

  model::WeeklyHours hours_at(const std::string& address) const;
  void send(const std::string& address, Agent& agent);
  void refresh();

  const Clock& clock_;
  nodes::LivePool& pool_;
  std::map<std::string, Agent> agents_;  ///< by address
  wire::Timer refresh_soon_;
  wire::Timer refresh_hourly_;
};

}  // namespace blomers::service
