// A job's critical path: the chain of tasks that sets its end, and that explains its lateness.
#pragma once

#include <vector>

#include "planner/explain/explanation.hpp"
#include "planner/explain/job_view.hpp"
#include "planner/model/conversion/matching.hpp"

namespace blomers::explain {

struct ChainLink {
  const Copy* copy;
  Readiness ready;

  /// How long it waits for its nodes once it is ready.
  double queueing() const;
};

/// In order, ending with `last`; each link is the predecessor that the next one waits for longest.
std::vector<ChainLink> chain_to(const JobView& view, const Copy& last);

/// How the chain's time divides into work, waits and transfers.
Finding chain_finding(const std::vector<ChainLink>& chain);

/// That the chain ends `lateness` seconds past the deadline, and whether any plan could meet it.
Finding late_finding(const JobView& view, model::Matcher& matcher, const std::vector<ChainLink>& chain,
                     double lateness);

}  // namespace blomers::explain
