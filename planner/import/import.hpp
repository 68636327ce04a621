// Reads a job file of any format that we know: our own, Slurm, DAGMan, HTCondor submit, JSDL, WfFormat or
// DAX.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/import/workflow/import_context.hpp"

namespace blomers::foreign {

/// This process's environment, and its files from `folder` on. Not for a service, which must not lend its
/// rights to a caller.
ImportContext process_context(const std::filesystem::path& folder = {});

struct Import {
  std::vector<model::Job> jobs;
  /// "file:line: cause" for each construct that is not carried over, or only in part.
  std::vector<std::string> notes;
  bool self_contained =
      false;  ///< the text is in our own format and names no files, so a service can read it
};

/// Recognises the format by content. Throws an InputError with the file, the line and the cause.
Import read_job_file(std::string_view text, const std::string& file, Timestamp now,
                     const ImportContext& context);

}  // namespace blomers::foreign
