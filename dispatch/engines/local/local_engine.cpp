#include "dispatch/engines/local/local_engine.hpp"

namespace blomers::dispatch {

LocalEngine::LocalEngine(wire::EventLoop& loop, Spool spool, ClaimFunction claim)
    : SupervisedEngine(loop, std::move(claim), Seconds{30}), spool_(std::move(spool)) {}

Spawn LocalEngine::relay_command() {
  spool_.id();  // so that a deleted spool is made again with the ID that the scheduler knows
  return {.arguments = {"task-supervisor", std::string(supervisor_flag), "relay", spool_.root()},
          .program = "/proc/self/exe"};
}

Status LocalEngine::failure_to_connect(const Order& order, const std::string& cause) const {
  return {.outcome = order.repeated ? Outcome::unknown : Outcome::error,
          .message = "no supervisor could be started: " + cause};
}

}  // namespace blomers::dispatch
