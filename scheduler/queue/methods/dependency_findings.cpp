#include "scheduler/queue/methods/dependency_findings.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "scheduler/queue/job_dependencies.hpp"
#include "scheduler/queue/queries/job_views.hpp"

namespace blomers::service {
namespace {

explain::Finding pending_finding(const queue::Queue& queue, const DependencyJudge& judge,
                                 const model::JobDependency& dependency) {
  explain::Finding finding{"dependency",
                           "",
                           "waits for " + judge.describe(dependency),
                           "",
                           {{"job", static_cast<double>(dependency.job)}}};
  const queue::QueuedJob* const other = queue.find(dependency.job);
  if (other == nullptr) {
    finding.text += queue.stopping().contains(dependency.job) ? ", whose tasks are being stopped"
                                                              : ", which is not in this site's plan";
  } else if (other->held() || !other->effective_holds().empty()) {
    finding.text += other->held() ? ", which is held" : ", which has tasks on hold";
    finding.remedy = fmt::format(R"("blomers release {}" lets that go on)", dependency.job);
  } else if (other->lacks_dispatcher()) {
    finding.text += ", which has no dispatcher";
  }
  if (finding.remedy.empty())
    finding.remedy = fmt::format(R"("blomers explain {}" says how that stands)", dependency.job);
  return finding;
}

}  // namespace

DependencyFindings::DependencyFindings(const PersistentQueue& jobs, const db::JobRow& row) {
  constexpr std::size_t most_named = 10;
  DependencyJudge judge(jobs.queue(), jobs.journal());
  if (const queue::QueuedJob* job = jobs.queue().find(row.id)) {
    waits_ = job->awaits_jobs();
    for (const model::JobDependency& dependency : job->awaited().pending) {
      if (waits_ && findings_.size() < most_named)
        findings_.push_back(pending_finding(jobs.queue(), judge, dependency));
    }
    return;
  }
  const std::optional<model::Job> ended =
      row.end && row.end->skipped > 0 ? stored_definition(jobs.journal(), row.id) : std::nullopt;
  if (!ended) return;
  for (const model::JobDependency& dependency : ended->after_jobs) {
    if (findings_.size() == most_named || judge.judge(dependency) != DependencyJudge::Verdict::impossible)
      continue;
    findings_.push_back({"dependency",
                         "",
                         fmt::format("waited for {}, which ended otherwise", judge.describe(dependency)),
                         dependency.on == model::JobDependency::On::success
                             ? fmt::format(R"("blomers retry {} {}" resumes both)", dependency.job, row.id)
                             : "",
                         {{"job", static_cast<double>(dependency.job)}}});
  }
}

void DependencyFindings::add_to(explain::Explanation& explanation) const {
  explain::add_causes(explanation, findings_);
  if (!waits_ || explanation.state != "done") return;
  explanation.state = "waiting";
  explanation.summary =
      fmt::format("job {} waits for another job, whose end is not planned", in_quotes(explanation.job));
}

}  // namespace blomers::service
