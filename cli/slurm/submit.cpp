#include "cli/slurm/submit.hpp"

#include <algorithm>

#include "cli/client/batch_script.hpp"
#include "cli/slurm/records.hpp"
#include "core/json.hpp"

namespace blomers::slurm {
namespace {

/// Only the planner knows whether the pool has such GPUs or resources.
void warn_if_unplaced(cli::BatchQueue& queue, model::JobId id, Words& warnings) {
  const Json explanation = queue.call("jobs.explain", {{"job", id}});
  if (explanation.value("state", "") == "unplaced")
    warnings.push_back("no node can run the job now: " + explanation.value("summary", ""));
}

}  // namespace

model::Job make_job(Invocation& call, const Script& script, Options& options) {
  model::Job job = batch_job(script, options, cli::submitter_of(call.session()));
  std::vector<JobReference> others;
  others.reserve(job.after_jobs.size());
  for (const model::JobDependency& dependency : job.after_jobs) others.push_back({dependency.job});
  for (const Record& record : others.empty() ? std::vector<Record>() : find_records(call.queue(), others)) {
    for (model::JobDependency& dependency : job.after_jobs) {
      if (dependency.job != record.id || record.id == record.job->id) continue;
      dependency.job = record.job->id;
      dependency.task = element_task(record.index());
    }
  }
  return job;
}

model::JobId submit_job(Invocation& call, const model::Job& job, Words warnings) {
  model::JobId id = 0;
  try {
    id = call.queue().submit(job);
  } catch (const Error& error) {
    throw Rejection(error.what());
  }
  try {
    if (std::ranges::count(job.tasks.front().needs, model::Requirement::Kind::resource,
                           &model::Requirement::kind) > 0)
      warn_if_unplaced(call.queue(), id, warnings);
  } catch (const Error& error) {
    warnings.push_back(std::string("the job is queued, but its plan is not known: ") + error.what());
  }
  if (id == 1 && !call.session().has_scheduler())
    warnings.emplace_back("no scheduler is set up, so jobs run on this machine");
  call.warn(warnings);
  return id;
}

int await_exit_status(Invocation& call, model::JobId id) {
  call.queue().wait({id});
  int highest = 0;
  for (const Record& record : find_records(call.queue(), {{id}}))
    highest = std::max({highest, record.exit, record.state == "COMPLETED" ? 0 : 1});
  return highest;
}

}  // namespace blomers::slurm
