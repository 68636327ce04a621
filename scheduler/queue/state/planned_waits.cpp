#include "scheduler/queue/state/planned_waits.hpp"

#include <algorithm>

namespace blomers::queue {

std::set<JobId> keep_pending_dependencies(Schedule& schedule, const Queue& queue) {
  std::set<JobId> unplannable;
  // A job waits only for those with lower IDs, so one pass finds whole chains.
  for (const auto& [id, job] : queue.jobs()) {
    if (id >= trial_ids) break;
    std::vector<model::JobDependency>& dependencies = schedule.jobs[schedule.positions.at(id)].after_jobs;
    dependencies = job.awaits_jobs() ? job.awaited().pending : std::vector<model::JobDependency>();
    const auto has_no_end = [&, lacks_dispatcher =
                                    job.lacks_dispatcher()](const model::JobDependency& dependency) {
      const QueuedJob* const other = queue.find(dependency.job);
      if (other == nullptr) return !queue.stopping().contains(dependency.job);
      if (std::ssize(other->runs()) == other->task_count()) return false;
      return other->held() || unplannable.contains(other->id()) ||
             (other->lacks_dispatcher() && !lacks_dispatcher);
    };
    if (std::erase_if(dependencies, has_no_end) > 0 && (dependencies.empty() || !job.job().after_any))
      unplannable.insert(id);
  }
  return unplannable;
}

}  // namespace blomers::queue
