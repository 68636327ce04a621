// What "blomers retry" is given to correct a job with: a file, options, or both.
#pragma once

#include <optional>

#include "cli/client/scheduler_connection.hpp"
#include "cli/options/environment_options.hpp"
#include "cli/options/job_fields.hpp"
#include "planner/import/command_list.hpp"

namespace blomers::cli {

class Correction {
 public:
  void declare(const Command& command);

  /// Reads the file, which is the last of `words` if that is a file and no job. Gives the names of the jobs:
  /// the other words, or with none, those that the file gives. Throws an InputError.
  std::vector<std::string> read(Session& session, std::vector<std::string> words);
  /// The params of jobs.retry.
  Json params_for(SchedulerConnection& connection, std::int64_t id) const;

 private:
  void correct_task(Json& definition) const;

  std::string file_;
  std::string text_;
  foreign::InputKind kind_ = foreign::InputKind::job_file;
  std::vector<std::string> definitions_;  ///< of a job file, as JSON
  JobFields fields_;
  EnvironmentOptions environment_;
};

}  // namespace blomers::cli
