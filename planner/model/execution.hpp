// How a task's command is to be run. The planner reads none of it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace blomers::model {

struct Variable {
  std::string name;  ///< a shell identifier, but for those of an Environment
  std::string value;

  friend bool operator==(const Variable&, const Variable&) = default;
};

/// One dimension of a sweep. Each copy of the task gets one of the values in its environment.
struct Parameter {
  std::string name;  ///< a shell identifier
  std::vector<std::string> values;
  bool zipped = false;  ///< it varies together with the parameter before it, as the columns of a table do

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

struct File {
  std::string path;  ///< may hold "$NAME" or "${NAME}", and may be a glob
  Bytes size;        ///< 0 if unknown

  friend bool operator==(const File&, const File&) = default;
};

/// The variables of all of a job's tasks. Copies share them, since each plan copies its jobs.
class Environment {
 public:
  Environment() = default;
  /// A complete one replaces the dispatcher's, but for what belongs to the machine or the login.
  Environment(std::vector<Variable> variables, bool complete)
      : variables_(std::make_shared<const std::vector<Variable>>(std::move(variables))),
        complete_(complete) {}

  const std::vector<Variable>& variables() const;
  bool complete() const { return complete_; }

  friend bool operator==(const Environment& a, const Environment& b) {
    return a.complete_ == b.complete_ && a.variables() == b.variables();
  }

 private:
  std::shared_ptr<const std::vector<Variable>> variables_;
  bool complete_ = false;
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
  std::string script;  ///< the command finds it in the executable file $BLOMERS_SCRIPT
  std::string shell;   ///< runs the command, if not /bin/sh
  // Patterns of files for the standard streams. With none, input is empty and output goes to the spool.
  std::string input;
  std::string output;
  std::string errors;
  bool append = false;  ///< whether `output` and `errors` keep what they hold

  friend bool operator==(const Execution&, const Execution&) = default;
};

}  // namespace blomers::model
