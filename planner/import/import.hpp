// Reads a job file of any format that we know: our own, DAGMan, HTCondor submit, JSDL, WfFormat or DAX.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/formats/jobs.hpp"

namespace blomers::foreign {

/// What a job file may refer to outside itself.
struct Surroundings {
  /// A file's text, or nothing if there is no such file.
  std::function<std::optional<std::string>(const std::string& path)> read;
  formats::FileFinder find;
  std::function<std::optional<std::string>(const std::string& name)> variable;
};

/// This process's files and environment. Not for a service, which must not lend its rights to a caller.
Surroundings own_surroundings();

struct Import {
  std::vector<model::Job> jobs;
  /// "file:line: cause" for each construct that is not carried over, or only in part.
  std::vector<std::string> notes;
  bool self_contained =
      false;  ///< the text is in our own format and names no files, so a service can read it
};

/// Recognises the format by content. Throws an InputError with the file, the line and the cause.
Import read_job_file(std::string_view text, const std::string& file, Timestamp now,
                     const Surroundings& surroundings);

}  // namespace blomers::foreign
