#include "scheduler/queue/queries/job_summaries.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "planner/explain/expected_end.hpp"
#include "scheduler/queue/queries/memory_overruns.hpp"

namespace blomers::service {

Json JobSummaries::of(const db::JobRow& row) const {
  return parse_json(text_of(row));
}

std::string JobSummaries::text_of(queue::JobId id) const {
  if (const queue::QueuedJob* queued = jobs_.queue().find(id)) {
    const model::Job& job = queued->job();
    return text_of(
        {id, job.name, job.user, job.priority, job.deadline, queued->task_count(), queued->submitted()});
  }
  const std::optional<db::JobRow> row = jobs_.journal().find(id);
  return row ? text_of(*row) : "";
}

std::string JobSummaries::text_of(const db::JobRow& row) const {
  reports::JsonWriter json;
  json.begin_object().key("id").whole(row.id);
  json.key("name").raw(dump_json(row.name)).key("user").text(row.user);
  json.key("priority").number(row.priority).key("tasks").whole(row.tasks);
  json.key("submitted").exact(unix_seconds(row.submitted));
  if (row.deadline) json.key("deadline").exact(unix_seconds(*row.deadline));
  if (const auto backup = row.restored ? row.restored : jobs_.restored_from(row.id))
    json.key("restored").exact(unix_seconds(*backup));
  if (jobs_.unreadable().contains(row.id)) {
    for (const char* count : {"running", "unplaced", "done", "failed", "skipped"}) json.key(count).whole(0);
    return json.key("state").text("unreadable").end_object().take();
  }
  const queue::QueuedJob* queued = jobs_.queue().find(row.id);
  if (queued == nullptr || queued->has_started()) {
    if (const Json overruns = memory_overruns_json(jobs_.journal(), row.id); !overruns.is_null())
      json.key("memory_overruns").raw(dump_json(overruns));
  }
  if (queued != nullptr) {
    write_progress(*queued, json);
    write_plan(*queued, json);
    return json.end_object().take();
  }
  write_ended(row, json);
  if (!remote_jobs_->runs_remotely(row)) return json.end_object().take();
  Json remote = parse_json(json.end_object().take());
  remote_jobs_->describe(row, remote);
  return dump_json(remote);
}

void JobSummaries::write_ended(const db::JobRow& row, reports::JsonWriter& json) const {
  const db::JobEnd end = row.end.value_or(db::JobEnd{});
  json.key("state").text(end.outcome).key("ended").exact(unix_seconds(end.time));
  json.key("running").whole(execution_.attempts().count_of(row.id)).key("unplaced").whole(0);
  json.key("done").whole(end.done).key("failed").whole(end.failed).key("skipped").whole(end.skipped);
  json.key("late").flag(row.deadline && end.time > *row.deadline);
}

void JobSummaries::write_progress(const queue::QueuedJob& job, reports::JsonWriter& json) const {
  json.key("state").text(job.held() ? "held" : job.has_started() ? "running" : "queued");
  json.key("running").whole(job.running()).key("done").whole(job.done());
  json.key("failed").whole(job.failed()).key("skipped").whole(job.skipped());
  if (job.awaits_jobs() && !job.awaited().pending.empty()) {
    json.key("after").begin_array();
    for (const model::JobDependency& dependency : job.awaited().pending) json.whole(dependency.job);
    json.end_array();
  }
  if (job.has_commands()) json.key("attended").flag(execution_.has_dispatcher(job.id()));
  for (const auto& [key, holds] :
       {std::pair{"stuck", &Attempt::is_stuck}, {"waiting", &Attempt::is_waiting}}) {
    if (const std::size_t count = execution_.attempts().of_job_where(job.id(), holds).size(); count > 0)
      json.key(key).whole(count);
  }
}

void JobSummaries::write_plan(const queue::QueuedJob& job, reports::JsonWriter& json) const {
  const queue::Schedule& schedule = *planning_.schedule();
  constexpr std::size_t most_listed_holds = 100;
  std::vector<std::string> holds = job.effective_holds();
  holds.resize(std::min(holds.size(), most_listed_holds));
  if (!holds.empty()) json.key("held_tasks").raw(dump_json(holds));
  const model::PlannedJob* planned = job.held() || !holds.empty() ? nullptr : schedule.planned(job.id());
  json.key("unplaced").whole(planned != nullptr ? planned->unplaced : 0);
  if (planned == nullptr) return;
  json.key("late").flag(planned->lateness > 0);
  if (const auto end = explain::expected_end_of(*planned, schedule.plan.origin)) {
    explain::put_expected_end(*end, json);
    json.key("planned_end").number(unix_seconds(schedule.plan.origin + Seconds{*planned->end}));
  }
}

}  // namespace blomers::service
