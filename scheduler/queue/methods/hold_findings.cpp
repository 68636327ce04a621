#include "scheduler/queue/methods/hold_findings.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace blomers::service {

HoldFindings::HoldFindings(const queue::QueuedJob* job, const std::string& task) {
  if (job == nullptr || (!task.empty() && job->state_of(task) != queue::TaskState::waiting)) return;
  const std::vector<std::string> holds = job->effective_holds();
  if (holds.empty()) return;
  finding_ =
      explain::Finding{"held", "",
                       fmt::format("has {} on hold, with all that waits for {}",
                                   model::some_names(holds, holds.size()), holds.size() == 1 ? "it" : "them"),
                       fmt::format(R"("blomers release {}" lets its held tasks go on)", job->id())};
}

void HoldFindings::add_to(explain::Explanation& explanation) const {
  if (!finding_) return;
  if (explanation.state == "done") {
    explanation.state = "held";
    explanation.summary = fmt::format("job {} waits for its held tasks", in_quotes(explanation.job));
  } else if (!explanation.task.empty()) {
    return;
  } else if (explanation.state != "unplaced") {
    explanation.summary += ", but for its held tasks";
  }
  explain::add_causes(explanation, {*finding_});
}

}  // namespace blomers::service
