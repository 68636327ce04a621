// Runs tasks as processes of this machine.
#pragma once

#include <list>

#include "dispatch/engines/child.hpp"
#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// Each running task has a keeper, which is then used again: a short task costs one process.
class LocalEngine final : public Engine {
 public:
  LocalEngine(wire::EventLoop& loop, Spool spool) : loop_(loop), spool_(std::move(spool)) {}

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;

 private:
  struct Keeper {
    std::optional<Child> process;
    std::string stem;  ///< empty while it is idle
    Listener listener;
  };

  Keeper& idle_keeper();
  static void hear(Keeper& keeper, const Status& status);

  wire::EventLoop& loop_;
  Spool spool_;
  std::list<Keeper> keepers_;
};

}  // namespace blomers::dispatch
