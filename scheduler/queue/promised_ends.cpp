#include "scheduler/queue/promised_ends.hpp"

#include <algorithm>
#include <utility>

#include "planner/explain/expected_end.hpp"

namespace blomers::service {

void PromisedEnds::note(const queue::Schedule& schedule, const queue::Queue& queue) {
  if (noted_.size() > 2 * queue.jobs().size())
    std::erase_if(noted_, [&](const auto& entry) { return queue.find(entry.first) == nullptr; });
  const model::PlanRecord& plan = schedule.plan;
  const auto note_job = [&](const model::PlannedJob& planned) {
    last_seen_ = std::max(last_seen_, planned.id);
    if (!planned.start || noted_.contains(planned.id)) return;
    const queue::QueuedJob* const job = queue.find(planned.id);
    if (job == nullptr || job->lacks_dispatcher() || job->held() || !job->held_tasks().empty()) return;
    if (const auto end = explain::expected_end_of(planned, plan.origin); end && end->is_estimated())
      noted_[planned.id].end = {plan.origin, end->optimistic, end->expected, end->cautious};
  };
  // A far-off job is looked at when it is new, and then not until it is near.
  const auto far = plan.jobs.begin() + std::min(std::ssize(schedule.jobs), std::ssize(plan.jobs));
  std::for_each(std::ranges::upper_bound(far, plan.jobs.end(), last_seen_, {}, &model::PlannedJob::id),
                plan.jobs.end(), note_job);
  std::for_each(plan.jobs.begin(), far, note_job);
}

void PromisedEnds::save(queue::JobId id) {
  const auto found = noted_.find(id);
  if (found != noted_.end() && !std::exchange(found->second.saved, true))
    db::PromiseStore(database_).save_promised_end(id, found->second.end);
}

std::optional<db::PromisedEnd> PromisedEnds::of(queue::JobId id) const {
  if (const auto stored = db::PromiseStore(database_).promised_end(id)) return stored;
  const auto found = noted_.find(id);
  return found != noted_.end() ? std::optional(found->second.end) : std::nullopt;
}

}  // namespace blomers::service
