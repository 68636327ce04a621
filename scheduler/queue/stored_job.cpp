#include "scheduler/queue/stored_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"

namespace blomers::service {
namespace {

bool is_running(const db::RunRow& run) {
  return run.state == "running" || run.state == "cancelling";
}

bool is_sound(const db::RunRow& run) {
  if (is_running(run)) return !run.nodes.empty() && run.cores > 0;
  return run.state == "waiting" || run.state == "done" || run.state == "failed" || run.state == "skipped" ||
         run.state == "cancelled";
}

/// If the clock has been set back since, a pause or a reservation must still last no longer than its length.
db::RunRow not_after(db::RunRow run, Timestamp now) {
  const Seconds ahead = std::max(Seconds{0}, (is_running(run) ? run.start : run.end) - now);
  run.start -= ahead;
  run.end -= ahead;
  run.not_before -= ahead;
  return run;
}

/// Skipped tasks follow from the others.
void replay(const db::RunRow& stored, queue::QueuedJob& job) {
  using enum queue::Run::State;
  if (stored.failures + stored.losses > 0)
    job.requeue(stored.task, {stored.failures, stored.losses, stored.memory_factor, stored.not_before},
                stored.end);
  const queue::Run run{
      is_running(stored) ? running : done, stored.nodes, stored.cores, stored.start, stored.end, stored.gpus};
  if (is_running(stored) || stored.state == "done") job.record(stored.task, run);
  if (stored.state == "cancelling") job.set_cancelling(stored.task);
  if (stored.state == "cancelled") job.abandon(stored.task, run);
  if (stored.state == "failed") job.fail(stored.task, run);
}

}  // namespace

model::Job read_definition(std::string_view text) {
  return formats::job_from_json(parse_json(text));
}

queue::QueuedJob read_stored_job(const db::JobJournal& journal, const db::JobRow& row, model::Job definition,
                                 Timestamp now, queue::QueuedJob::Numbers* unrecorded) {
  std::map<std::string, std::vector<Bytes>> input_sizes = journal.input_sizes(row.id);
  for (model::Task& task : definition.tasks) {
    const auto sizes = input_sizes.find(task.name);
    if (sizes != input_sizes.end() && std::ssize(sizes->second) == task.count.value_or(1))
      task.input_sizes = std::move(sizes->second);
  }
  queue::QueuedJob job(row.id, std::move(definition), row.submitted);
  job.hold(row.held);
  job.set_held_tasks(journal.held_tasks(row.id));
  std::vector<bool> has_end(job.task_count());
  journal.for_each_run(row.id, "", [&](const db::RunRow& run) {
    if (!job.number_of(run.task) || !is_sound(run))
      throw InputError(fmt::format("its record of the task {} is not valid", in_quotes(run.task)));
    replay(not_after(run, now), job);
    has_end[*job.number_of(run.task)] = run.state != "waiting";
  });
  for (int number = 0; unrecorded != nullptr && number < job.task_count(); ++number) {
    if (!has_end[number] && job.state_at(number) == queue::TaskState::skipped) unrecorded->push_back(number);
  }
  for (const db::AttemptRow& attempt : journal.attempts(row.id, {.open = true})) {
    if (!job.number_of(attempt.task) || attempt.nodes.empty())
      throw InputError(fmt::format("its record of attempt {} is not valid", attempt.id));
  }
  return job;
}

queue::QueuedJob read_stored_job(const db::JobJournal& journal, const db::JobRow& row, Timestamp now) {
  return read_stored_job(journal, row, read_definition(journal.definition(row.id)), now);
}

std::string unreadable_job_remedy(queue::JobId id) {
  return fmt::format(
      "it stays in the database as it is, and is tried again at each start; restore a backup, or use "
      "\"blomers cancel {}\" and submit it again",
      id);
}

}  // namespace blomers::service
