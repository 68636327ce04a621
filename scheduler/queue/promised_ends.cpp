#include "scheduler/queue/promised_ends.hpp"

#include <utility>

#include "planner/explain/expected_end.hpp"

namespace blomers::service {

void PromisedEnds::note(const model::PlanRecord& plan, const queue::Queue& queue) {
  if (noted_.size() > 2 * queue.jobs().size())
    std::erase_if(noted_, [&](const auto& entry) { return queue.find(entry.first) == nullptr; });
  for (const model::PlannedJob& planned : plan.jobs) {
    if (!planned.start || noted_.contains(planned.id)) continue;
    const queue::QueuedJob* const job = queue.find(planned.id);
    if (job == nullptr || job->lacks_dispatcher() || job->held() || !job->held_tasks().empty()) continue;
    if (const auto end = explain::expected_end_of(planned, plan.origin); end && end->is_estimated())
      noted_[planned.id].end = {plan.origin, end->optimistic, end->expected, end->cautious};
  }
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
