// The methods that front ends for other batch systems need: "jobs.status" and "jobs.requeue".
#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/model/gpus.hpp"
#include "planner/slurm/identity.hpp"
#include "scheduler/queue/methods/job_methods.hpp"
#include "scheduler/queue/methods/job_views.hpp"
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

/// A stored definition is read off the loop, since there may be many.
struct ListedJob {
  queue::JobId id = 0;
  bool owner = false;
  std::string definition;
  Json request = Json::object();
};

void read_definition(ListedJob& job) {
  if (job.definition.empty()) return;
  try {
    job.request = request_json(formats::job_from_json(parse_json(job.definition)), job.owner);
  } catch (const InputError&) {
    job.request = Json::object();  // its state says that it is unreadable
  }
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
Json runs_with_attempts(const std::vector<db::RunRow>& runs, Json attempts) {
  std::map<std::string, std::pair<int, Json>> by_task;
  for (Json& attempt : attempts) {
    auto& [count, last] = by_task[attempt.at("task").get<std::string>()];
    ++count;
    last = std::move(attempt);
  }
  Json list = Json::array();
  for (const db::RunRow& run : runs) {
    Json& json = list.emplace_back(run_json(run));
    if (const auto found = by_task.find(run.task); found != by_task.end())
      json.update({{"attempts", found->second.first}, {"last", std::move(found->second.second)}});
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

void JobMethods::status(const wire::Call& call) {
  const auto listed = std::make_shared<std::vector<ListedJob>>();
  for (const db::JobRow& row : rows_asked_for(call.params(), jobs_.journal(), clock_.utc())) {
    ListedJob& job = listed->emplace_back(ListedJob{row.id, may_manage(call.caller(), row)});
    if (const queue::QueuedJob* const queued = jobs_.queue().find(row.id)) {
      job.request = request_json(queued->job(), job.owner);
    } else {
      job.definition = jobs_.journal().definition(row.id);
    }
  }
  std::ranges::sort(*listed, {}, &ListedJob::id);
  const auto reply = [this, call, listed] {
    Json jobs = Json::array();
    for (ListedJob& job : *listed) {
      if (const auto row = jobs_.journal().find(job.id))
        jobs.push_back(status_of(*row, std::move(job.request), job.owner));
    }
    call.reply({{"jobs", std::move(jobs)}, {"time", unix_seconds(clock_.utc())}});
  };
  if (std::ranges::all_of(*listed, [](const ListedJob& job) { return job.definition.empty(); }))
    return reply();
  answer_on(answers_, call, [this, call, listed, reply](const std::stop_token&) {
    for (ListedJob& job : *listed) read_definition(job);
    loop_.dispatch([call, reply] { call.attempt(reply); });
  });
}

Json JobMethods::status_of(const db::JobRow& row, Json request, bool owner) const {
  Json job = summary_of(row);
  const queue::QueuedJob* const queued = jobs_.queue().find(row.id);
  job["runs"] = request.value("one_task", false)
                    ? runs_with_attempts(
                          current_runs(jobs_, row),
                          attempts_json(row, jobs_.journal().attempts(row.id), execution_.attempts(), owner))
                    : running_tasks_json(queued);
  job["request"] = std::move(request);
  if (queued == nullptr) return job;
  job["awaits_jobs"] = queued->awaits_jobs();
  const queue::Schedule& schedule = *planning_.schedule();
  if (const model::PlannedJob* const planned = schedule.planned(row.id); planned != nullptr && planned->start)
    job["planned_start"] = unix_seconds(schedule.plan.origin + Seconds{*planned->start});
  return job;
}

void JobMethods::requeue(const wire::Call& call) {
  const db::JobRow row = own_job_named_in(call);
  if (row.end) throw InputError(fmt::format("the job {} has ended already", in_quotes(row.name)));
  require_changeable(row);
  call.reply({{"stopped", execution_.requeue(row.id, string_list_member(call.params(), "tasks"))}});
}

}  // namespace blomers::service
