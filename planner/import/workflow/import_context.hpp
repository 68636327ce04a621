// How an import reaches the files and the environment that a job file refers to.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "planner/formats/jobs.hpp"

namespace blomers::foreign {

struct ImportContext {
  /// A file's text, or nothing if there is no such file.
  std::function<std::optional<std::string>(const std::string& path)> read;
  formats::FileFinder find;
  std::function<std::optional<std::string>(const std::string& name)> variable;
};

}  // namespace blomers::foreign
