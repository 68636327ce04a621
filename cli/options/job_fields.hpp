// The options that set the fields of a job and of its tasks, for run, submit, shell, modify and retry.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/arguments/command_line.hpp"
#include "core/clock.hpp"
#include "core/json_fwd.hpp"

namespace blomers::cli {

/// Both results are JSON merge patches for a job file's job and task: the value "none" becomes null.
class JobFields {
 public:
  /// Name, priority, start, deadline and the limit on running tasks.
  void declare_job_options(const Command& command);
  /// What a task asks for, and its limits.
  void declare_task_options(const Command& command);

  /// A time of day, such as "02:00", becomes the next such moment here. Throws an InputError.
  Json of_job(Timestamp now) const;
  Json of_tasks() const;

 private:
  std::map<std::string, std::string> job_;  ///< by their names in a job file
  std::map<std::string, std::string> task_;
  std::map<std::string, bool> task_flags_;
  std::vector<std::string> needs_;
};

}  // namespace blomers::cli
