// How a task's command is to be run. The planner reads none of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace blomers::model {

struct Variable {
  std::string name;  ///< a shell identifier
  std::string value;

  friend bool operator==(const Variable&, const Variable&) = default;
};

/// One dimension of a sweep. Each copy of the task gets one of the values in its environment.
struct Parameter {
  std::string name;  ///< a shell identifier
  std::vector<std::string> values;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

struct File {
  std::string path;  ///< may hold "${NAME}", and may be a glob
  Bytes size;        ///< 0 if unknown

  friend bool operator==(const File&, const File&) = default;
};

struct Execution {
  std::vector<Variable> environment;
  std::optional<Seconds> time_limit;
  std::optional<Bytes> memory_limit;
  std::optional<Bytes> output_limit;  ///< of its output and errors together
  int retries = 0;
  Seconds backoff{1};        ///< before the first retry; it doubles with each
  double memory_growth = 2;  ///< the factor for a retry after running out of memory
  std::optional<int> no_retry_exit;
  bool restartable = false;
  bool speculative = false;     ///< two attempts at it may run at once, and the first success counts
  bool may_fail = false;        ///< its failure does not fail the job
  std::string signal = "TERM";  ///< asks it to stop
  Seconds grace{10};            ///< from the signal to the kill
  std::string directory;        ///< relative to the job's
  std::string pre;              ///< shell text run before the command
  std::string post;             ///< and after it
  std::vector<File> reads;
  std::vector<File> writes;

  friend bool operator==(const Execution&, const Execution&) = default;
};

}  // namespace blomers::model
