#include "simulation/outcome.hpp"

#include <algorithm>

namespace blomers::simulation {

double JobTimes::bounded_slowdown() const {
  constexpr Seconds bound{10};
  return std::max(1.0, (end.value_or(submitted) - submitted) /
                           std::max(end.value_or(submitted) - start.value_or(submitted), bound));
}

double value_of(Measure measure, const Outcome& outcome) {
  Seconds last{0};
  Seconds waits{0};
  Seconds longest{0};
  double slowdowns = 0;
  double ended = 0;
  for (const JobTimes& job : outcome.jobs) {
    if (!job.start || !job.end) continue;
    last = std::max(last, *job.end - outcome.jobs.front().submitted);
    waits += *job.start - job.submitted;
    longest = std::max(longest, *job.start - job.submitted);
    slowdowns += job.bounded_slowdown();
    ++ended;
  }
  switch (measure) {
    case Measure::makespan:
      return last.count();
    case Measure::mean_wait:
      return waits.count() / std::max(ended, 1.0);
    case Measure::longest_wait:
      return longest.count();
    case Measure::slowdown:
      return slowdowns / std::max(ended, 1.0);
    case Measure::overloads:
      return outcome.overload.episodes;
    case Measure::overload_time:
      return outcome.overload.time.count();
    case Measure::killed:
      return outcome.killed_tasks;
    case Measure::unfinished:
      break;
  }
  return static_cast<double>(outcome.jobs.size()) - ended;
}

}  // namespace blomers::simulation
