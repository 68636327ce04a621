// Lets the PersistentQueue's jobs go on, or cancels them, as the jobs that they wait for start and end.
#include <algorithm>

#include "scheduler/queue/job_dependencies.hpp"
#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {
namespace {

/// For a job that waits for thousands, so that each of their ends does not cost a review of all. True if the
/// job has only stopped waiting for `ended`, and still waits for others.
bool strike_off(queue::QueuedJob& job, queue::JobId ended, DependencyJudge judge) {
  if (!job.awaited().whole || job.job().after_any || job.job().singleton || job.awaits_by_copy())
    return false;
  queue::QueuedJob::Awaited rest = job.awaited();
  const std::size_t met = std::erase_if(rest.pending, [&](const model::JobDependency& dependency) {
    return dependency.job == ended && judge.judge(dependency) == DependencyJudge::Verdict::met;
  });
  if (met == 0 || rest.pending.empty() ||
      std::ranges::count(rest.pending, ended, &model::JobDependency::job) > 0 ||
      std::ranges::any_of(rest.pending, &model::JobDependency::each))
    return false;
  job.set_awaited(std::move(rest), {});
  return true;
}

}  // namespace

void PersistentQueue::await_jobs(queue::JobId id) {
  queue::QueuedJob* job = queue_.find(id);
  if (job == nullptr || (job->job().after_jobs.empty() && !job->job().singleton)) return;
  DependencyJudge::Review review = DependencyJudge(queue_, journal_).review(*job);
  for (const model::JobDependency& dependency : review.awaited.pending)
    dependents_[dependency.job].insert(id);
  job->set_awaited(std::move(review.awaited), review.awaiting);
  cancel_now(*job, review.impossible);
}

void PersistentQueue::wake_dependents(queue::JobId id, const std::vector<std::string>& copies) {
  const auto found = dependents_.find(id);
  if (found == dependents_.end()) return;
  const std::set<queue::JobId> dependents =
      copies.empty() ? std::move(dependents_.extract(found).mapped()) : found->second;
  // Most dependencies are on a job's end, and a sweep's progress must not cost each of them a review.
  const auto may_be_decided = [&](const model::JobDependency& dependency) {
    if (dependency.job != id || dependency.each) return false;
    return dependency.on == model::JobDependency::On::start ||
           std::ranges::any_of(copies, [&](const std::string& copy) {
             const queue::QueuedJob& other = *queue_.find(id);
             return copy == dependency.task ||
                    (model::base_name(copy) == dependency.task &&
                     other.copies_left(other.definition().position_of(copy).value()) == 0);
           });
  };
  bool reviewed = false;
  for (const queue::JobId dependent : dependents) {
    queue::QueuedJob* job = queue_.find(dependent);
    if (job == nullptr || (copies.empty() && strike_off(*job, id, {queue_, journal_}))) continue;
    if (copies.empty() || std::ranges::any_of(job->awaited().pending, may_be_decided)) {
      await_jobs(dependent);
      reviewed = true;
    } else if (job->awaits_by_copy()) {
      wake_copies(*job, copies);
    }
  }
  if (reviewed) on_event_(Event::job_finished);
}

void PersistentQueue::review_dependents(queue::JobId id) {
  const auto found = dependents_.find(id);
  if (found == dependents_.end()) return;
  for (const queue::JobId dependent : std::set(found->second)) await_jobs(dependent);
  on_event_(Event::job_finished);
}

void PersistentQueue::wake_copies(queue::QueuedJob& job, const std::vector<std::string>& counterparts) {
  DependencyJudge judge(queue_, journal_);
  queue::QueuedJob::Numbers impossible;
  for (const std::string& counterpart : counterparts) {
    const std::string brackets = counterpart.substr(model::base_name(counterpart).size());
    for (const model::Task& task : job.job().tasks) {
      const std::string copy = task.name + brackets;
      const std::optional<int> number = task.count ? job.number_of(copy) : std::nullopt;
      if (!number || !job.awaits_by_copy(*number)) continue;
      const auto verdict =
          judge.judge_copy(job.job(), model::copy_index(task, model::copy_named(task, copy).value()));
      if (verdict == DependencyJudge::Verdict::met) job.stop_awaiting(*number);
      if (verdict == DependencyJudge::Verdict::impossible) impossible.push_back(*number);
    }
  }
  cancel_now(job, impossible);
}

}  // namespace blomers::service
