// Wraps an engine that hands attempts to a batch system, where no supervisor can check them before they
// start.
#pragma once

#include <map>
#include <memory>

#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/spool.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::dispatch {

/// It passes an order on once the spool has room for it and, if it is leased, the scheduler has granted a
/// claim.
class StartGuard final : public Engine {
 public:
  StartGuard(wire::EventLoop& loop, Spool spool, ClaimFunction claim, std::unique_ptr<Engine> engine);

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;
  void release(const std::string& folder) override { engine_->release(folder); }

 private:
  struct Held {
    Order order;
    Listener listener;
    bool claiming = false;
  };

  void review();
  void pass_on(Held& held);
  void finish(const Held& held, const Status& status);

  Spool spool_;
  ClaimFunction claim_;
  std::unique_ptr<Engine> engine_;
  std::map<std::string, Held> held_;  ///< by stem
  wire::Timer review_;
};

}  // namespace blomers::dispatch
