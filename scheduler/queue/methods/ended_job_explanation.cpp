#include "scheduler/queue/methods/ended_job_explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "protocol/orders/order.hpp"
#include "scheduler/queue/queries/job_views.hpp"
#include "scheduler/queue/queries/memory_overruns.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_failures = 5;

/// `task` is null unless the reader may see the job's commands.
explain::Finding failure_finding(const db::AttemptRow& attempt, const model::Task* task) {
  orders::Status status = stored_status(attempt);
  if (task == nullptr) status.message.clear();
  const std::string name =
      orders::task_with_values(attempt.task, task != nullptr ? orders::sweep_values(*task, attempt.task)
                                                             : std::vector<model::Variable>());
  explain::Finding finding{
      "failed",
      attempt.task,
      fmt::format("{} on {} {}", name, model::some_names(attempt.nodes, attempt.nodes.size()),
                  describe(status)),
      "",
      {{"attempt", static_cast<double>(attempt.id)}},
      attempt.nodes};
  if (status.exit) finding.numbers["exit"] = *status.exit;
  return finding;
}

const model::Task* task_of_copy(const std::optional<model::Job>& job, const std::string& copy) {
  if (!job) return nullptr;
  const auto found = std::ranges::find(job->tasks, model::base_name(copy), &model::Task::name);
  return found != job->tasks.end() ? &*found : nullptr;
}

}  // namespace

explain::Explanation explain_ended_job(const db::JobJournal& journal, const db::JobRow& job,
                                       const std::string& task, bool owner) {
  const db::JobEnd& end = job.end.value();
  explain::Explanation explanation{job.name, task, end.outcome,
                                   fmt::format("{} at {}, with {} of its {} tasks done", end.outcome,
                                               format_local_time(end.time), end.done, job.tasks)};
  if (job.deadline && end.time > *job.deadline && end.outcome != "cancelled")
    explanation.summary += fmt::format(", {} after its deadline", format_duration(end.time - *job.deadline));
  explanation.findings = memory_findings(journal, job.id, task);
  if (end.failed == 0) return explanation;
  const std::ptrdiff_t overruns = std::ssize(explanation.findings);

  std::vector<db::RunRow> failed = journal.runs(job.id);
  std::erase_if(failed, [&](const db::RunRow& run) {
    return run.state != "failed" || !(task.empty() || task == run.task || task == model::base_name(run.task));
  });
  std::map<std::string, db::AttemptRow> last_attempts;
  for (const db::AttemptRow& attempt : journal.attempts(job.id)) last_attempts[attempt.task] = attempt;
  const std::optional<model::Job> definition = owner ? stored_definition(journal, job.id) : std::nullopt;
  // A failure that was allowed for does not explain the job's.
  std::ranges::stable_partition(failed, [&](const db::RunRow& run) {
    const model::Task* defined = task_of_copy(definition, run.task);
    return defined == nullptr || !defined->execution.may_fail;
  });
  for (std::size_t i = 0; i < failed.size() && i < most_failures; ++i) {
    if (const auto attempt = last_attempts.find(failed[i].task); attempt != last_attempts.end())
      explanation.findings.push_back(
          failure_finding(attempt->second, task_of_copy(definition, failed[i].task)));
  }
  if (failed.size() > most_failures) {
    explanation.findings.push_back(
        {"more_failed",
         "",
         fmt::format(R"({} tasks failed in all; "blomers logs -l" lists them)", failed.size()),
         "",
         {{"tasks", static_cast<double>(failed.size())}}});
  }
  std::ranges::rotate(explanation.findings, explanation.findings.begin() + overruns);  // failures go first
  return explanation;
}

}  // namespace blomers::service
