// What became of a scenario's jobs under one strategy, and the figures by which that is judged.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "simulation/cluster.hpp"

namespace blomers::simulation {

struct JobTimes {
  Seconds submitted{0};
  std::optional<Seconds> start;  ///< of its first task
  std::optional<Seconds> end;    ///< none if it never found room

  /// Of a job that has ended: its time in the system over its time from start to end, counted as 10 s
  /// at least.
  double bounded_slowdown() const;
};

struct Outcome {
  std::vector<JobTimes> jobs;  ///< by submission
  Overload overload;
  int killed_tasks = 0;
};

enum class Measure {
  makespan,
  mean_wait,
  longest_wait,
  slowdown,
  overloads,
  overload_time,
  killed,
  unfinished
};

struct MeasureName {
  Measure measure;
  std::string_view key;  ///< in JSON
  std::string_view heading;
  bool is_time = false;  ///< in seconds
};

inline constexpr std::array<MeasureName, 8> measures{{
    {Measure::makespan, "makespan", "makespan", true},
    {Measure::mean_wait, "mean_wait", "mean wait", true},
    {Measure::longest_wait, "longest_wait", "longest wait", true},
    {Measure::slowdown, "bounded_slowdown", "slowdown"},
    {Measure::overloads, "overloads", "overloads"},
    {Measure::overload_time, "overload_time", "overloaded", true},
    {Measure::killed, "killed_tasks", "killed"},
    {Measure::unfinished, "unfinished_jobs", "unfinished"},
}};

/// Times and slowdowns are of the jobs that ended.
double value_of(Measure measure, const Outcome& outcome);

}  // namespace blomers::simulation
