#include "scheduler/queue/methods/dispatcher_findings.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "protocol/orders/advice.hpp"

namespace blomers::service {
namespace {

std::string way_out(const Attempt& attempt) {
  return fmt::format(R"({} can run "blomers wait --run {}" on {}, or the job can be cancelled)",
                     printable(attempt.user), attempt.job, printable(attempt.host));
}

explain::Finding stuck_finding(const std::vector<const Attempt*>& stuck) {
  const Attempt& first = *stuck.front();
  return {"stuck",
          "",
          fmt::format("has {}, such as {} on node {}, that only its absent dispatcher can finish",
                      counted(stuck.size(), "task"), printable(first.task), printable(first.nodes.front())),
          way_out(first),
          {{"tasks", static_cast<double>(stuck.size())}}};
}

explain::Finding waiting_finding(const std::vector<const Attempt*>& waiting, bool owner) {
  const Attempt& first = *waiting.front();
  return {"engine",
          "",
          fmt::format("has {} with its dispatcher but not started, such as {} on node {}{}",
                      counted(waiting.size(), "task"), printable(first.task), printable(first.nodes.front()),
                      owner ? ": " + printable(first.latest.message) : ""),
          "",
          {{"tasks", static_cast<double>(waiting.size())}}};
}

}  // namespace

DispatcherFindings::DispatcherFindings(const PersistentQueue& jobs, const Attempts& attempts, queue::JobId id,
                                       bool owner) {
  const queue::QueuedJob* job = jobs.queue().find(id);
  if (job == nullptr) return;
  is_tentative_ = job->lacks_dispatcher() && !job->held() && job->waiting() > 0;
  if (is_tentative_) {
    const bool guaranteed = job->job().service_class == model::ServiceClass::guaranteed;
    own_.push_back({"no_dispatcher", "",
                    fmt::format("has no dispatcher, so none of its tasks starts, and other jobs go first{}",
                                guaranteed ? " in spite of its guarantee" : ""),
                    orders::how_to_get_dispatcher(std::to_string(id), job->job().user)});
  }
  const std::vector<const Attempt*> stuck = attempts.of_job_where(id, &Attempt::is_stuck);
  is_stuck_ = !stuck.empty();
  if (is_stuck_) own_.push_back(stuck_finding(stuck));
  if (const auto waiting = attempts.of_job_where(id, &Attempt::is_waiting); !waiting.empty())
    own_.push_back(waiting_finding(waiting, owner));
  if (const auto backup = jobs.restored_from(id))
    own_.push_back({"restored", "", orders::restore_warning(*backup)});
  find_absent_holders(jobs.queue(), attempts);
}

void DispatcherFindings::find_absent_holders(const queue::Queue& queue, const Attempts& attempts) {
  for (const auto& [id, attempt] : attempts.all()) {
    const queue::QueuedJob* job = queue.find_any(attempt.job);
    if (attempt.holder != 0 || !attempt.order_sent || job == nullptr ||
        job->released_tasks().contains(attempt.task))
      continue;
    for (const std::string& node : attempt.nodes) {
      if (!attempt.is_stuck() && remedies_.contains(node)) continue;
      remedies_[node] =
          fmt::format("tasks of job {} on node {} have lost their dispatcher{}", attempt.job, printable(node),
                      attempt.is_stuck() ? ", and are not known to have ended; " + way_out(attempt)
                                         : "; they still run, and free what they hold as they end");
    }
  }
}

void DispatcherFindings::add_to(explain::Explanation& explanation) const {
  for (explain::Finding& finding : explanation.findings) {
    if (!finding.kind.starts_with("busy_")) continue;
    if (is_tentative_) finding.remedy.clear();
    if (finding.nodes.empty()) continue;
    if (const auto remedy = remedies_.find(finding.nodes.front()); remedy != remedies_.end())
      finding.remedy = remedy->second;
  }
  explain::add_causes(explanation, own_);
  if (explanation.state == "unplaced") return;
  if (is_stuck_ && explanation.state == "done") {
    explanation.state = "waiting";
    explanation.summary += ", but waits for its dispatcher";
  } else if (is_tentative_ || is_stuck_) {
    if (explanation.state == "starting") explanation.state = "waiting";
    explanation.summary += ", if it gets its dispatcher";
  }
}

}  // namespace blomers::service
