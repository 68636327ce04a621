// Runs the real queue, forecasts, learner and planner through a scenario, on a virtual clock.
#pragma once

#include "simulation/observed_pool.hpp"
#include "simulation/outcome.hpp"

namespace blomers::simulation {

/// The same arguments give the same outcome. Planning takes no virtual time. It ends when all jobs
/// have, or when nothing has run, failed or arrived for a week.
Outcome simulate(Cluster& cluster, ObservedPool& observed_pool, const Strategy& strategy,
                 const PlanningOptions& planning, std::uint64_t seed);

}  // namespace blomers::simulation
