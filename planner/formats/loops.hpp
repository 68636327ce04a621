// Unrolls a job's bounded loops into plain tasks with conditions.
#pragma once

#include <string>
#include <vector>

#include "planner/formats/document.hpp"
#include "planner/model/job.hpp"

namespace blomers::formats {

/// Tasks that run again until one of them succeeds.
struct Loop {
  std::size_t first = 0;  ///< its tasks, by position in the job
  std::size_t end = 0;
  int rounds = 1;
  std::string until;
  std::size_t offset = 0;
};

/// Replaces each task of a loop by "NAME#1" and so on, one a round. A round follows the failure of the
/// last round's check, and what waits for any task of a loop waits for its final check. The job must
/// have no cycle; `offsets`, by task, follows the change.
void unroll_loops(const Document& document, const std::vector<Loop>& loops, model::Job& job,
                  std::vector<std::size_t>& offsets);

}  // namespace blomers::formats
