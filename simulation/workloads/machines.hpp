// Generates machines, the load that others put on them, and their failures.
#pragma once

#include <span>

#include "core/random.hpp"
#include "simulation/workloads/scenario.hpp"

namespace blomers::simulation {

/// With 8, 16 or 32 cores, and speeds from 0.7 to 2.
std::vector<Machine> mixed_machines(int count, Random& random);

/// One machine, as a log's parallel computer is: any of its processors serve any job.
Machine parallel_computer(int cores);

/// Three in five machines become workstations, busy in their owners' hours; one in four a server with
/// a nightly batch; the rest lie idle. All have noise, and unpredictable bursts.
void add_office_load(Scenario& scenario, Random& random);

/// Each machine replays one of `traces`, which hold a share for each period, from a random place.
void add_recorded_load(Scenario& scenario, std::span<const std::vector<float>> traces, Random& random);

struct Failures {
  Seconds mean_uptime{0};
  Seconds mean_repair{3600};
};

/// Both times are exponential. Outages go on until 30 days after the last submission.
void add_failures(Scenario& scenario, const Failures& failures, Random& random);

}  // namespace blomers::simulation
