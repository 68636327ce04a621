// How an import reaches the files and the environment that a job file refers to.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "planner/formats/jobs.hpp"
#include "planner/slurm/submitter.hpp"

namespace blomers::foreign {

struct ImportContext {
  /// A file's bytes, or nothing if there is no such file.
  std::function<std::optional<std::string>(const std::string& path)> read;
  formats::FileFinder find;
  std::function<std::optional<std::string>(const std::string& name)> variable;
  std::function<slurm::Submitter()> submitter;  ///< of a batch script; may be empty
  /// The variables that may travel with a job. May be empty.
  std::function<std::vector<model::Variable>()> environment;
  /// The absolute path of the folder that relative paths count from.
  std::filesystem::path folder;
  /// Whether the jobs are to be run, and not only planned.
  bool will_run = false;
  /// A shell command's output, or nothing if it fails. Empty except in a dispatcher, so that to plan or to
  /// submit a file never runs anything.
  std::function<std::optional<std::string>(const std::string& command, const std::string& folder)> run;
};

}  // namespace blomers::foreign
