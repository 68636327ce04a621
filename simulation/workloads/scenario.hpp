// What happens in a simulated world, whoever schedules it. No scheduler sees any of it ahead of time.
#pragma once

#include <cstddef>
#include <vector>

#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"

namespace blomers::simulation {

// Times are from the scenario's origin.

/// How often outside load changes, and is measured.
constexpr Seconds sample_period{300};

struct Outage {
  Seconds begin{0};
  Seconds end{0};
};

struct Machine {
  model::Node node;
  /// The share of its cores that others use in each period, from the start of `Scenario::history`.
  /// It repeats if the simulation outlasts it. Empty for a machine that is ours alone.
  std::vector<float> outside;
  std::vector<Outage> outages;  ///< in order; each kills the tasks on the machine

  double outside_at(std::size_t sample) const {
    return outside.empty() ? 0 : outside[sample % outside.size()];
  }
};

struct Submission {
  Seconds time{0};
  model::Job job;                             ///< with its user's estimates
  std::vector<std::vector<Seconds>> lengths;  ///< the true run times at speed 1, by task and copy
};

struct Scenario {
  Timestamp origin;
  Seconds history{0};  ///< of outside load, measured before the origin; whole periods
  double ceiling = 1;  ///< a machine whose use is above this share while our tasks run is overloaded
  std::vector<Machine> machines;
  std::vector<Submission> submissions;  ///< in order of time

  /// The position in `Machine::outside` of the period that holds `time`.
  std::size_t sample_at(Seconds time) const {
    return static_cast<std::size_t>((history + time) / sample_period);
  }
  Seconds sample_time(std::size_t sample) const {
    return sample_period * static_cast<double>(sample) - history;
  }
};

}  // namespace blomers::simulation
