// What is known of a task before it runs, how long it took, and how long the next is thought to take.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/units.hpp"

namespace blomers::run_times {

using Parameters = std::map<std::string, std::string, std::less<>>;

/// The parameter that gives the size of a task's input files, in bytes.
constexpr std::string_view input_parameter = "#input";

struct Work {
  std::string user;
  std::string command;    ///< may be empty, as in a log that names none
  Parameters parameters;  ///< a sweep's values for this copy
  int cores = 1;
  std::optional<Seconds> guess;  ///< the user's own, at speed 1
  std::optional<Seconds> limit;  ///< after which it is stopped, so no estimate is longer
  Seconds elapsed{0};  ///< that it has run already, at speed 1; an estimate is longer, and includes it
  /// Tells it from the other tasks of its job, and is the same when the job is run again. Empty if there is
  /// no other.
  std::string item;
};

struct Run {
  Work work;
  std::string node;  ///< empty if it does not matter: that is speed 1, and nothing is learned of it
  Seconds took{0};
  std::int64_t job = 0;
  std::optional<double> cpu_share;  ///< of `took`, on the mean over its cores
  Bytes asked_memory;
  Bytes peak_memory;
};

/// At speed 1.
struct Estimate {
  Seconds expected{0};
  Seconds cautious{0};  ///< about nine runs in ten end by then
  int runs = 0;         ///< that it rests on; with none it is the user's guess, or a default
  double spread = 0;    ///< the standard deviation of its logarithm
};

}  // namespace blomers::run_times
