// Runs tasks as processes of this machine.
#pragma once

#include "dispatch/engines/spool.hpp"
#include "dispatch/engines/supervised/supervised_engine.hpp"

namespace blomers::dispatch {

/// It starts its own program again with `supervisor_flag`, which must then call `supervisor_main`.
class LocalEngine final : public SupervisedEngine {
 public:
  LocalEngine(wire::EventLoop& loop, Spool spool, ClaimFunction claim);

 private:
  Spawn relay_command() override;
  Status failure_to_connect(const Order& order, const std::string& cause) const override;

  Spool spool_;
};

}  // namespace blomers::dispatch
