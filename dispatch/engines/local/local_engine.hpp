// Runs tasks as processes of this machine.
#pragma once

#include <list>

#include "dispatch/engines/child.hpp"
#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// Each running task has a supervisor, which is then used again: a short task costs one process.
class LocalEngine final : public Engine {
 public:
  LocalEngine(wire::EventLoop& loop, Spool spool) : loop_(loop), spool_(std::move(spool)) {}

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;

 private:
  struct Supervisor {
    std::optional<Child> process;
    std::string stem;  ///< empty while it is idle
    Listener listener;
  };

  Supervisor& idle_supervisor();
  static void on_status(Supervisor& supervisor, const Status& status);

  wire::EventLoop& loop_;
  Spool spool_;
  std::list<Supervisor> supervisors_;
};

}  // namespace blomers::dispatch
