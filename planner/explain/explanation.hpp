// Why a job waits, runs where it does, is late or fits nowhere, and what would help.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/json_fwd.hpp"
#include "planner/model/conversion/plan_record.hpp"
#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"

namespace blomers::explain {

/// One fact about a job or a task.
struct Finding {
  std::string kind;  ///< such as "predecessor", "busy", "late", or the kind of a `model::Reason`
  std::string task;  ///< empty if it is about the job as a whole
  std::string text;
  std::string remedy;                     ///< what would help; may be empty
  std::map<std::string, double> numbers;  ///< in seconds, bytes, cores or units
  std::vector<std::string> nodes;
  std::vector<std::string>
      errors;  ///< the last lines of a failed task's standard error; only a client can read them

  friend bool operator==(const Finding&, const Finding&) = default;
};

struct Explanation {
  std::string job;
  std::string task;   ///< empty unless one was asked about
  std::string state;  ///< "unplaced", "late", "running", "waiting", "starting" or "done"
  std::string summary;
  std::vector<Finding> findings;

  friend bool operator==(const Explanation&, const Explanation&) = default;
};

/// Explains `job`, or just its `task`, in a `plan` that was made of `jobs` and `pool`. Throws an
/// InputError if there is no such job or task. Times count from `now`, or else from the plan's origin.
Explanation explain_job(std::span<const model::Job> jobs, const model::Pool& pool,
                        const model::PlanRecord& plan, const model::JobKey& job, std::string_view task = {},
                        std::optional<Timestamp> now = std::nullopt);

/// Adds causes that the plan does not show. They go first, unless a task fits nowhere, which is decisive.
void add_causes(Explanation& explanation, const std::vector<Finding>& causes);

Json to_json(const Explanation& explanation);
Explanation explanation_from_json(const Json& json);

/// Lines for a terminal.
std::string to_text(const Explanation& explanation);

}  // namespace blomers::explain
