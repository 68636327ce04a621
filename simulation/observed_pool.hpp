// The pool as a scheduler sees it at some moment: from measurements of the periods that have ended.
#pragma once

#include <map>

#include "scheduler/prediction/capacity/capacity_forecast.hpp"
#include "simulation/strategy.hpp"
#include "simulation/workloads/scenario.hpp"

namespace blomers::simulation {

/// Outside load does not depend on who schedules, so the strategies of a scenario share the forecasts,
/// which are the costliest part of a simulation.
class ObservedPool {
 public:
  static constexpr Seconds forecast_period{2 * 3600};

  /// `scenario` must outlive it.
  explicit ObservedPool(const Scenario& scenario) : scenario_(scenario) {}

  model::Node node(std::size_t machine, Seconds now, LoadView load_view);

 private:
  const prediction::CapacityForecast& forecast_at(std::size_t machine, Seconds now);

  const Scenario& scenario_;
  std::map<std::pair<std::size_t, std::size_t>, prediction::CapacityForecast>
      forecasts_;  ///< by sample and machine
};

}  // namespace blomers::simulation
