#include "scheduler/queue/methods/task_findings.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace blomers::service {

TaskFindings::TaskFindings(const queue::QueuedJob& job, const std::string& task) {
  const queue::TaskState state = task.empty() ? queue::TaskState::waiting : job.state_of(task);
  if (task.empty() ? job.failed() > 0 : state == queue::TaskState::failed) {
    failed_ = explain::Finding{
        "has_failed",
        "",
        "has " + counted(job.failed(), "failed task"),
        fmt::format(R"("blomers logs {0}" shows why, and "blomers retry {0}" runs them again)", job.id()),
        {{"tasks", job.failed()}}};
  }
  const std::vector<std::string> holds = job.effective_holds();
  if (holds.empty() || state != queue::TaskState::waiting) return;
  held_ =
      explain::Finding{"held", "",
                       fmt::format("has {} on hold, with all that waits for {}",
                                   model::some_names(holds, holds.size()), holds.size() == 1 ? "it" : "them"),
                       fmt::format(R"("blomers release {}" lets its held tasks go on)", job.id())};
}

void TaskFindings::add_to(explain::Explanation& explanation) const {
  const bool of_one_task = !explanation.task.empty();
  if (failed_ && of_one_task) {
    explanation.state = "failed";
    explanation.summary =
        fmt::format("task {} of job {} has failed", in_quotes(explanation.task), in_quotes(explanation.job));
  }
  if (failed_) explain::add_causes(explanation, {*failed_});
  if (!held_ || (of_one_task && explanation.state != "done")) return;
  if (explanation.state == "done") {
    explanation.state = "held";
    explanation.summary = fmt::format("job {} waits for its held tasks", in_quotes(explanation.job));
  } else if (explanation.state != "unplaced") {
    explanation.summary += ", but for its held tasks";
  }
  explain::add_causes(explanation, {*held_});
}

}  // namespace blomers::service
