#include "scheduler/queue/queries/job_summaries.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "planner/explain/expected_end.hpp"
#include "reports/formats/json_writer.hpp"
#include "scheduler/queue/queries/memory_overruns.hpp"

namespace blomers::service {

class JobSummaries::Entry : public reports::JsonWriter {
 public:
  explicit Entry(Detail detail) : detail_(detail) {}

  bool is_whole() const { return detail_ == Detail::whole; }
  void add_count(std::string_view name, std::uint64_t count) {
    if (count > 0 || is_whole()) key(name).whole(count);
  }
  void add_flag(std::string_view name, bool is_set) {
    if (is_set || is_whole()) key(name).flag(is_set);
  }

 private:
  Detail detail_;
};

Json JobSummaries::of(const db::JobRow& row) const {
  return parse_json(text_of(row));
}

std::string JobSummaries::text_of(queue::JobId id, Detail detail) const {
  if (const queue::QueuedJob* queued = jobs_.queue().find(id)) {
    const model::Job& job = queued->job();
    return text_of(
        {id, job.name, job.user, job.priority, job.deadline, queued->task_count(), queued->submitted()},
        detail);
  }
  const std::optional<db::JobRow> row = jobs_.journal().find(id);
  return row ? text_of(*row, detail) : "";
}

std::string JobSummaries::text_of(const db::JobRow& row, Detail detail) const {
  Entry json(detail);
  json.begin_object().key("id").whole(row.id);
  json.key("name").raw(dump_json(row.name)).key("user").text(row.user).key("tasks").whole(row.tasks);
  if (json.is_whole())
    json.key("priority").number(row.priority).key("submitted").exact(unix_seconds(row.submitted));
  if (row.deadline) json.key("deadline").exact(unix_seconds(*row.deadline));
  if (const auto backup = row.restored ? row.restored : jobs_.restored_from(row.id))
    json.key("restored").exact(unix_seconds(*backup));
  if (jobs_.unreadable().contains(row.id)) {
    for (const char* count : {"running", "unplaced", "done", "failed", "skipped"}) json.add_count(count, 0);
    return json.key("state").text("unreadable").end_object().take();
  }
  const queue::QueuedJob* queued = jobs_.queue().find(row.id);
  if (queued != nullptr ? queued->has_started() : row.has_memory_overruns) {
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

void JobSummaries::write_ended(const db::JobRow& row, Entry& json) const {
  const db::JobEnd end = row.end.value_or(db::JobEnd{});
  json.key("state").text(end.outcome).key("ended").exact(unix_seconds(end.time));
  json.add_count("running", execution_.attempts().count_of(row.id));
  json.add_count("unplaced", 0);
  json.add_count("done", end.done);
  json.add_count("failed", end.failed);
  json.add_count("skipped", end.skipped);
  json.add_flag("late", row.deadline && end.time > *row.deadline);
}

void JobSummaries::write_progress(const queue::QueuedJob& job, Entry& json) const {
  json.key("state").text(job.held() ? "held" : job.has_started() ? "running" : "queued");
  json.add_count("running", job.running());
  json.add_count("done", job.done());
  json.add_count("failed", job.failed());
  json.add_count("skipped", job.skipped());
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

void JobSummaries::write_plan(const queue::QueuedJob& job, Entry& json) const {
  const queue::Schedule& schedule = *planning_.schedule();
  constexpr std::size_t most_listed_holds = 100;
  std::vector<std::string> holds = job.effective_holds();
  holds.resize(std::min(holds.size(), most_listed_holds));
  if (!holds.empty()) json.key("held_tasks").raw(dump_json(holds));
  const model::PlannedJob* planned = job.held() || !holds.empty() ? nullptr : schedule.planned(job.id());
  json.add_count("unplaced", planned != nullptr ? planned->unplaced : 0);
  if (planned == nullptr) return;
  json.add_flag("late", planned->lateness > 0);
  if (const auto end = explain::expected_end_of(*planned, schedule.plan.origin)) {
    explain::put_expected_end(*end, json);
    if (json.is_whole())
      json.key("planned_end").number(unix_seconds(schedule.plan.origin + Seconds{*planned->end}));
  }
}

}  // namespace blomers::service
