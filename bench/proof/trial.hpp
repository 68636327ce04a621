// The trials of the proof: what is compared, and what ours must reach.
#pragma once

#include "simulation/comparison.hpp"
#include "simulation/scenario_options.hpp"

namespace blomers::simulation {

/// That ours, over `baseline`, is at most `ratio`.
struct Target {
  std::string_view baseline;
  Measure measure;
  double ratio;
};

struct Trial {
  std::string name;
  std::string title;
  ScenarioOptions setting;
  int seeds = 1;
  std::vector<Strategy> strategies;  ///< ours is the last
  std::vector<Measure> measures;
  std::vector<Target> targets;
};

Trial pool_trial();
/// On generated jobs if `log` is empty.
Trial queue_trial(const std::string& log);
/// Small enough for real processes.
Trial small_trial();

/// Prints Markdown: the figures, ours over each other's, and the targets. Gives whether all were met.
bool report(const Trial& trial, std::span<const StrategyResult> results);

std::string plot(const Trial& trial, std::span<const StrategyResult> results);

}  // namespace blomers::simulation
