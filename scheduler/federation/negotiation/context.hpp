// What the parts of a site share, all of it handed in.
#pragma once

#include "core/random.hpp"
#include "scheduler/federation/negotiation/hosting_rules.hpp"
#include "scheduler/federation/negotiation/local_scheduler.hpp"
#include "scheduler/federation/negotiation/strategy.hpp"

namespace blomers::federation {

struct Context {
  Contact self;
  const Clock& clock;
  Post& post;
  LocalScheduler& workplace;
  Random random;  ///< must be seeded anew at each start
  Strategy strategy;
  HostingRules terms;

  Instant now() const { return clock.monotonic(); }
};

}  // namespace blomers::federation
