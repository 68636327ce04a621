// A scheduler under test: its algorithm, and what it is allowed to know.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "planner/model/request.hpp"

namespace blomers::simulation {

/// What it knows of outside load.
enum class LoadView {
  blind,    ///< nothing: it fills every core, as a batch system does
  present,  ///< the latest measurement, assumed to persist
  wary,     ///< the same, with the headroom that forecasts keep under a ceiling
  forecast
};

enum class RunTimes {
  stated,   ///< users' estimates
  learned,  ///< from the tasks that have ended
  exact     ///< the truth, which no real scheduler has: an oracle for comparison
};

struct Strategy {
  model::Algorithm algorithm = model::Algorithm::memetic;
  LoadView load_view = LoadView::forecast;
  RunTimes run_times = RunTimes::learned;
  bool searches = true;  ///< without it, the memetic planner gives its first plan, made anew each time
};

/// An algorithm's name, then any of ":blind", ":present", ":wary", ":forecast", ":stated", ":learned",
/// ":exact" and ":unsearched". Throws an InputError.
Strategy parse_strategy(std::string_view text);

/// One or more, separated by commas or spaces.
std::vector<Strategy> parse_strategies(std::string_view text);

/// As `parse_strategy` reads it, without the defaults.
std::string name_of(const Strategy& strategy);

/// What all the strategies of a comparison have in common.
struct PlanningOptions {
  model::Policy policy = model::Policy::earliest_end;
  /// The least time between plans. In between, tasks start in the order of the last one.
  Seconds cycle{0};
  /// The search's budget for each plan, in the planner's own count of work: a unit is some 0.2 ms.
  std::int64_t effort = 10;
  std::int64_t generations = 1;
};

}  // namespace blomers::simulation
