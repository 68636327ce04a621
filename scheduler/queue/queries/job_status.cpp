// The method "jobs.status", which the front ends for other batch systems need.
#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "planner/model/gpus.hpp"
#include "planner/slurm/identity.hpp"
#include "reports/formats/json_writer.hpp"
#include "scheduler/queue/queries/job_queries.hpp"
#include "scheduler/queue/queries/job_views.hpp"
#include "scheduler/queue/submission.hpp"

namespace blomers::service {
namespace {

constexpr int most_listed_jobs = 100'000;

/// What a job asks for, as its first task does.
Json request_json(const model::Job& job, bool owner) {
  const model::Task& task = job.tasks.front();
  Json json{{"task", task.name},
            {"nodes", task.nodes},
            {"cores", task.cores},
            {"memory_bytes", task.memory.count},
            {"disk_bytes", task.disk.count},
            {"gpus", model::gpu_count(task)},
            {"max_running", job.max_running},
            {"one_task", job.tasks.size() == 1}};
  if (task.execution.time_limit) json["time_limit"] = task.execution.time_limit->count();
  if (job.start) json["start"] = unix_seconds(*job.start);
  if (slurm::is_array(job)) {
    for (int copy = 0; copy < *task.count; ++copy) json["array"].push_back(model::copy_index(task, copy));
  }
  if (owner) json.update({{"directory", job.directory}, {"labels", job.labels}});
  return json;
}

std::vector<db::JobRow> rows_asked_for(const Json& params, const db::JobJournal& journal, Timestamp now) {
  const std::string user = optional_member<std::string>(params, "user").value_or("");
  if (member(params, "jobs").is_null()) {
    const std::optional<double> since = optional_member<double>(params, "since");
    return journal.active_since(since ? from_unix_seconds(*since) : now, user, most_listed_jobs);
  }
  std::map<queue::JobId, db::JobRow> rows;
  for (const queue::JobId id : job_ids_in(params)) {
    const std::optional<db::JobRow> row = journal.find_at_or_before(id);
    if (row && id - row->id < row->tasks && (user.empty() || user == row->user)) rows.emplace(row->id, *row);
  }
  std::vector<db::JobRow> found;
  found.reserve(rows.size());
  for (auto& [id, row] : rows) found.push_back(std::move(row));
  return found;
}

/// Each with the number of its attempts, and the last of them.
Json runs_with_attempts(const db::JobJournal& journal, const db::JobRow& job, const LiveProgress& live,
                        bool owner) {
  const std::vector<db::RunRow> runs = current_runs(journal, job, live);
  std::map<std::string, std::pair<int, db::AttemptRow>> by_task;
  for (db::AttemptRow& attempt : journal.attempts(job.id)) {
    auto& [count, last] = by_task[attempt.task];
    ++count;
    last = std::move(attempt);
  }
  Json list = Json::array();
  for (const db::RunRow& run : runs) {
    Json& json = list.emplace_back(run_json(run));
    if (const auto found = by_task.find(run.task); found != by_task.end())
      json.update({{"attempts", found->second.first},
                   {"last", attempt_json(job, found->second.second, live, owner)}});
  }
  return list;
}

Json running_tasks_json(const queue::QueuedJob* job) {
  Json list = Json::array();
  if (job == nullptr) return list;
  for (const std::string& task : job->running_tasks()) {
    const queue::Run& run = job->runs().at(task);
    list.push_back(run_json({task, "running", run.nodes, run.cores, run.start, run.end}));
  }
  return list;
}

}  // namespace

struct JobQueries::ListedJob {
  db::JobRow row;
  bool owner = false;
  Json status;  ///< null if the job has been forgotten meanwhile
  LiveProgress live;

  /// Adds what only the journal has.
  void complete(const db::JobJournal& journal) {
    if (!status.contains("request")) {
      const std::optional<model::Job> definition = stored_definition(journal, row.id);
      status["request"] = definition ? request_json(*definition, owner) : Json::object();
    }
    if (status["request"].value("one_task", false))
      status["runs"] = runs_with_attempts(journal, row, live, owner);
  }
};

void JobQueries::status(const wire::Call& call) {
  const auto listed = std::make_shared<std::vector<ListedJob>>();
  const Timestamp now = clock_.utc();
  const auto reply = [call, listed, now](db::Database& database) {
    reports::JsonWriter json;
    json.begin_object().key("jobs").begin_array();
    for (ListedJob& job : std::exchange(*listed, {})) {
      if (job.status.is_null()) continue;
      job.complete(db::JobJournal(database));
      json.raw(dump_json(std::exchange(job.status, {})));
    }
    call.reply_text(json.end_array().key("time").exact(unix_seconds(now)).end_object().take());
  };
  small_reads_.read(call, [this, call, listed, reply, now](db::Database& database) {
    std::int64_t tasks = 0;
    for (const db::JobRow& row : rows_asked_for(call.params(), db::JobJournal(database), now)) {
      listed->push_back({row, may_manage(call.caller(), row)});
      tasks += row.tasks;
    }
    std::ranges::sort(*listed, {}, [](const ListedJob& job) { return job.row.id; });
    loop_.dispatch([this, call, listed, reply, tasks] {
      slices_.run(
          call, listed->size(), [this, listed](std::size_t i) { describe_on_loop((*listed)[i]); },
          [this, call, reply, tasks] { reader_for(tasks).read(call, reply); });
    });
  });
}

void JobQueries::describe_on_loop(ListedJob& job) const {
  const std::optional<db::JobRow> row = jobs_.journal().find(job.row.id);
  if (!row) return;
  job.row = *row;
  job.status = summaries_.of(*row);
  job.live = live_progress(jobs_.queue(), execution_.attempts(), row->id);
  const queue::QueuedJob* const queued = jobs_.queue().find(row->id);
  job.status["runs"] = running_tasks_json(queued);
  if (queued == nullptr) return;
  job.status["request"] = request_json(queued->job(), job.owner);
  job.status["awaits_jobs"] = queued->awaits_jobs();
  const queue::Schedule& schedule = *planning_.schedule();
  if (const model::PlannedJob* const planned = schedule.planned(row->id);
      planned != nullptr && planned->start)
    job.status["planned_start"] = unix_seconds(schedule.plan.origin + Seconds{*planned->start});
}

}  // namespace blomers::service
