// What run and submit are given: a job file, a script, a file of commands or one command, with its options.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/client/session.hpp"
#include "cli/options/environment_options.hpp"
#include "cli/options/job_fields.hpp"
#include "planner/import/command_list.hpp"

namespace blomers::cli {

class JobInput {
 public:
  void declare(const Command& command);

  /// The params of jobs.submit. `runs_here` if every task will be a child of this process, and so have its
  /// environment anyway. Throws an InputError.
  Json submission(Session& session, bool runs_here) const;
  bool has_command() const { return !fields_.at("command").empty(); }

 private:
  Json file_submission(Session& session, const std::string& file) const;
  Json job_file_submission(std::string text, const std::string& file) const;
  Json with_options(Json params, const std::string& file) const;
  Json one_task_submission(Json task, const std::string& name) const;
  Json task_options() const;
  Json job_options() const;
  Json checked(Json params, const Json& job_patch) const;

  std::string file_;
  std::vector<std::string> arguments_;
  std::vector<std::string> words_;  ///< after "--"
  std::string command_file_;
  std::string directory_;
  JobFields common_;
  EnvironmentOptions environment_;
  std::map<std::string, std::string> fields_;              ///< of the task, by their names in a job file
  std::map<std::string, std::vector<std::string>> lists_;  ///< by option
  std::map<std::string, bool> flags_;                      ///< likewise
};

/// As `foreign::recognise_input`, with the programs of this machine.
foreign::InputKind kind_of_input(std::string_view text, const std::string& file);

/// The text of a file that says what to run. A script or a list of commands keeps bytes that are not UTF-8.
std::string read_input(const std::string& file);

/// The name of a job that is made of this file or program, unless --name gives one: "train" for
/// "bin/train.sh".
std::string default_job_name(const std::string& file);

}  // namespace blomers::cli
