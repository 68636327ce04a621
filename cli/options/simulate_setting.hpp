// The options of blomers simulate that describe the pool and the workload.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/arguments/command_line.hpp"
#include "simulation/scenario_options.hpp"

namespace blomers::cli {

class SettingOptions {
 public:
  void declare(const Command& command);

  /// Reads the files that were named. Throws an InputError, also if options contradict each other.
  simulation::ScenarioOptions read() const;

 private:
  simulation::Workload workload() const;
  void refuse_contradictions() const;

  std::string log_;
  std::string pool_;
  std::vector<std::string> traces_;
  std::optional<simulation::Workload> workload_;
  std::optional<int> tasks_;
  std::optional<int> nodes_;
  std::optional<double> demand_;
  std::optional<double> ceiling_;
  std::optional<simulation::OutsideLoad> outside_;
  std::optional<Seconds> uptime_;
  std::optional<Seconds> repair_;
};

/// One line that says what will be simulated.
std::string describe(const simulation::ScenarioOptions& setting);

}  // namespace blomers::cli
