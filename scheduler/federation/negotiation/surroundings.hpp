// What the parts of a site share, all of it handed in.
#pragma once

#include "core/random.hpp"
#include "scheduler/federation/negotiation/strategy.hpp"
#include "scheduler/federation/negotiation/terms.hpp"
#include "scheduler/federation/negotiation/workplace.hpp"

namespace blomers::community {

struct Surroundings {
  Contact self;
  const Clock& clock;
  Post& post;
  Workplace& workplace;
  Random random;  ///< must be seeded anew at each start
  Strategy strategy;
  Terms terms;

  Instant now() const { return clock.monotonic(); }
};

}  // namespace blomers::community
