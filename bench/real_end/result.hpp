// What was seen when a workload ran, and the tables that are made of it.
#pragma once

#include <span>

#include "bench/real_end/workload.hpp"

namespace blomers::real_end {

// Times are from the first submission.

/// What the scheduler said of the job at one moment.
struct Promise {
  Seconds time{0};
  int done = 0;  ///< tasks
  Seconds expected{0};
  Seconds cautious{0};
};

struct Run {
  Seconds makespan{0};
  std::vector<Promise> promises;  ///< none where more jobs arrive, which no promise can foresee
};

struct Result {
  Workload workload;
  std::vector<Run> runs;  ///< the first, and its repeat on the same scheduler
  Seconds greedy{0};
  std::optional<Seconds> parallel;  ///< GNU parallel's, for a real sweep
  Seconds planned{0};               ///< by our planner, given the true times and speeds
};

/// Markdown: the headline figures, and then each kind of workload.
std::string tables(std::span<const Result> results);

/// Tab-separated, with a heading and a line for each run.
std::string raw_results(std::span<const Result> results);

}  // namespace blomers::real_end
