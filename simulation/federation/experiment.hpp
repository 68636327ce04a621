// The reference experiment of MaGate (Huang, Brocco, Courant, Hirsbrunner and Kuonen), and its policies.
#pragma once

#include "simulation/federation/world.hpp"

namespace blomers::federation::simulator {

/// The defaults are the paper's.
struct Experiment {
  std::uint64_t seed = 1;
  int sites = 100;
  int systems = 3;  ///< each machine has one, and each job needs one, with equal chances
  int jobs_per_site = 100;
  Seconds arrivals{12 * 3600};  ///< the span in which they are submitted
  Seconds job_length{1000};
};

struct Outcome {
  int jobs = 0;
  int runnable = 0;  ///< by some living site
  int completed = 0;
  int delegated = 0;  ///< of the completed
  Traffic traffic;

  Outcome& operator+=(const Outcome& other);
  double messages_per_delegation() const;
  double hops_per_offer() const;
};

/// Adds the sites, each joining through the one before it, which is the worst start for short paths, and lets
/// the overlay settle.
void build_federation(World& world, const Experiment& experiment);

/// Submits jobs at every living site, and runs until they have had time to end.
Outcome run_jobs(World& world, const Experiment& experiment);

// The paper's policies, where `negotiations` is its "Nego" and HostingRules::max_jobs its "Queue".
Strategy local_policy();
Strategy neighbour_policy(int negotiations);
/// Floods as far as answers can come back from within `wait`.
Strategy search_policy(Seconds wait, int negotiations);

}  // namespace blomers::federation::simulator
