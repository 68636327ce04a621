// Generates a scenario from options and a seed.
#pragma once

#include <optional>

#include "simulation/strategy.hpp"
#include "simulation/workloads/machines.hpp"
#include "simulation/workloads/swf.hpp"

namespace blomers::simulation {

enum class Workload {
  batch,   ///< staged jobs, all at once, on mixed machines
  stream,  ///< generated jobs that arrive at a parallel computer
  log      ///< recorded ones
};

enum class OutsideLoad { none, office, recorded };

struct ScenarioOptions {
  Workload workload = Workload::batch;
  swf::Log log;
  int tasks = 1000;               ///< of a generated workload
  int machines = 115;             ///< of a batch; the processors of a stream
  double demand = 0.7;            ///< the share of the computer that a stream would keep busy
  std::vector<model::Node> pool;  ///< if there are any, they replace the generated machines of a batch
  std::optional<int> start_hour;  ///< of a batch, from the start of Monday; by default any of four days
  OutsideLoad outside = OutsideLoad::none;
  std::vector<std::vector<float>> traces;  ///< recorded load, as `add_recorded_load` takes it
  double ceiling = 1;
  Failures failures;
};

/// Machines, jobs, load and failures each have their own draws, so that changing one leaves the others.
Scenario make_scenario(const ScenarioOptions& setting, std::uint64_t seed);

/// A batch should end early, and a stream of jobs should have a low slowdown.
PlanningOptions default_planning(Workload workload);

}  // namespace blomers::simulation
