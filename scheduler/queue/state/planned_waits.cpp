#include "scheduler/queue/state/planned_waits.hpp"

#include <algorithm>
#include <functional>

namespace blomers::queue {
namespace {

/// A job that is only tried has not been judged, so it waits for all that it names in the queue.
std::vector<model::JobDependency> pending_dependencies(const QueuedJob& job, const Queue& queue) {
  if (job.id() < trial_ids)
    return job.awaits_jobs() ? job.awaited().pending : std::vector<model::JobDependency>();
  std::vector<model::JobDependency> pending;
  for (model::JobDependency dependency : job.job().after_jobs) {
    const QueuedJob* const other =
        dependency.job != 0 ? queue.find(dependency.job) : queue.named(job.job().user, dependency.name);
    if (other == nullptr || other->id() >= job.id()) continue;
    dependency.job = other->id();
    pending.push_back(std::move(dependency));
  }
  return pending;
}

}  // namespace

std::set<JobId> keep_pending_dependencies(Schedule& schedule, const Queue& queue) {
  std::set<JobId> unplannable;
  // A job waits only for those with lower IDs, so one pass finds whole chains.
  for (model::Job& planned : schedule.jobs) {
    if (queue.find(planned.id) == nullptr) continue;
    const QueuedJob& job = *queue.find(planned.id);
    std::vector<model::JobDependency>& dependencies = planned.after_jobs = pending_dependencies(job, queue);
    // A window has only the copies that no longer wait for their counterparts.
    if (schedule.window) std::erase_if(dependencies, std::mem_fn(&model::JobDependency::each));
    const auto has_no_end = [&, lacks_dispatcher =
                                    job.lacks_dispatcher()](const model::JobDependency& dependency) {
      const QueuedJob* const other = queue.find(dependency.job);
      if (other == nullptr) return !queue.stopping().contains(dependency.job);
      if (other->waiting() == 0) return false;
      return other->held() || !other->effective_holds().empty() || unplannable.contains(other->id()) ||
             (other->lacks_dispatcher() && !lacks_dispatcher);
    };
    if (std::erase_if(dependencies, has_no_end) > 0 && (dependencies.empty() || !job.job().after_any))
      unplannable.insert(job.id());
  }
  return unplannable;
}

}  // namespace blomers::queue
