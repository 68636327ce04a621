// The PersistentQueue's jobs that move between sites.
#include "core/json.hpp"
#include "planner/formats/jobs.hpp"
#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {

void PersistentQueue::delegate(queue::JobId id, const AlsoWrite& also) {
  database_.transaction([&] { also(id); });
  finish_move(id, true);
}

void PersistentQueue::take_back(queue::JobId id, const AlsoWrite& also) {
  database_.transaction([&] { also(id); });
  finish_move(id);
}

void PersistentQueue::end_delegated(queue::JobId id, const db::JobEnd& end, const AlsoWrite& also) {
  database_.transaction([&] {
    journal_.record_end(id, end);
    also(id);
  });
  finish_move(id);
}

void PersistentQueue::add_hosted(const model::Job& job, const AlsoWrite& also) {
  const Json definition = formats::job_to_json(job);
  // Read back, so that a job which could not be restored is refused.
  const int tasks = queue::QueuedJob(0, formats::job_from_json(definition), {}).task_count();
  db::JobRow row{0, job.name, job.user, job.priority, std::nullopt, tasks, clock_.utc()};
  database_.transaction([&] {
    row.id = journal_.append(row, "", dump_json(definition));
    also(row.id);
  });
  finish_move(row.id);
}

void PersistentQueue::end_hosted(queue::JobId id, const std::string& outcome, const AlsoWrite& also) {
  database_.transaction([&] {
    if (const queue::QueuedJob* job = queue_.find(id)) journal_.record_end(id, end_of(*job, outcome));
    also(id);
  });
  finish_move(id);
}

/// Brings the queue into line with what has just been committed.
void PersistentQueue::finish_move(queue::JobId id, bool delegated) {
  const std::optional<db::JobRow> row = journal_.find(id);
  if (!row || row->end) unreadable_.erase(id);
  const bool belongs = row && !row->end && !delegated;
  const bool moves = belongs != (queue_.find(id) != nullptr);
  if (moves) belongs ? restore(*row) : retire(id, clock_.utc());
  wake_dependents(id);
  notify(moves ? std::optional(Event::changed) : std::nullopt);
}

}  // namespace blomers::service
