// The injected dependencies and the settings that the parts of a Site share.
#pragma once

#include "core/random.hpp"
#include "scheduler/federation/negotiation/hosting_rules.hpp"
#include "scheduler/federation/negotiation/local_scheduler.hpp"
#include "scheduler/federation/negotiation/strategy.hpp"

namespace blomers::federation {

struct Context {
  Contact self;
  const Clock& clock;
  Transport& transport;
  LocalScheduler& scheduler;
  Random random;  ///< must be seeded anew at each start
  Strategy strategy;
  HostingRules rules;

  Instant now() const { return clock.monotonic(); }
};

}  // namespace blomers::federation
