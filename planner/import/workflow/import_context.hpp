// How an import reaches the files and the environment that a job file refers to.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "planner/formats/jobs.hpp"
#include "planner/slurm/submitter.hpp"

namespace blomers::foreign {

struct ImportContext {
  /// A file's text, or nothing if there is no such file.
  std::function<std::optional<std::string>(const std::string& path)> read;
  formats::FileFinder find;
  std::function<std::optional<std::string>(const std::string& name)> variable;
  std::function<slurm::Submitter()> submitter;  ///< of a batch script; may be empty
};

}  // namespace blomers::foreign
