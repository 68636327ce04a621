#include "scheduler/queue/queries/job_views.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::service {
namespace {

std::string summary_of_wait(const orders::Status& status) {
  return status.message.empty() ? "has not started" : "has not started: " + printable(status.message);
}

/// Keeps only what shapes the plan, so that a field added later is private until it is named here.
Json public_part_of(const Json& definition) {
  const auto only = [](const Json& object, std::string_view keys) {
    Json kept = Json::object();
    for (const std::string_view key : split(keys)) {
      if (const Json& value = member(object, key); !value.is_null()) kept[std::string(key)] = value;
    }
    return kept;
  };
  Json job = only(definition, "version name user priority start deadline max-running");
  for (const Json& task : member(definition, "tasks")) {
    job["tasks"].push_back(
        only(task, "name after count estimate nodes cores memory disk needs prefers max-running"));
  }
  return job;
}

/// The other tasks are dropped as they are read, so that they never take memory together.
Json with_one_task(const std::string& definition, std::string_view name) {
  using enum Json::parse_event_t;
  bool in_tasks = false;
  return Json::parse(definition, [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth == 1 && event == key) in_tasks = value == "tasks";
    return !in_tasks || depth != 2 || event != object_end || value.value("name", "") == name;
  });
}

}  // namespace

bool may_manage(const wire::Caller& caller, const db::JobRow& job) {
  return caller.role == wire::Role::admin || (!caller.user.empty() && caller.user == job.user);
}

LiveProgress live_progress(const queue::Queue& queue, const Attempts& attempts, queue::JobId id,
                           const db::AttemptFilter& filter) {
  const auto is_wanted = [&](const std::string& copy) {
    return filter.task.empty() || filter.task == copy || filter.task == model::base_name(copy);
  };
  LiveProgress live;
  const std::set<AttemptId>& ids = attempts.of_job(id);
  for (auto next = ids.upper_bound(filter.after); next != ids.end(); ++next) {
    const Attempt& attempt = *attempts.find(*next);
    if (attempt.uncollected || !is_wanted(attempt.task)) continue;
    orders::Status& status = (live.attempts[attempt.id] = {attempt.latest, attempt.is_waiting()}).status;
    if (attempt.holder == 0 && attempt.order_sent)
      status.message = std::string(attempt.is_stuck() ? "or has ended unreported, since " : "") +
                       "its dispatcher on " + attempt.host + " is away";
  }
  if (const queue::QueuedJob* job = queue.find(id); job != nullptr && filter.after == 0) {
    for (const std::string& copy : job->running_tasks()) {
      if (is_wanted(copy)) live.expected_ends[copy] = job->runs().at(copy).end;
    }
  }
  return live;
}

Json definition_for(const wire::Caller& caller, const db::JobRow& job, const db::JobJournal& journal,
                    const std::string& task) {
  const std::string stored = journal.definition(job.id);
  Json definition = task.empty() ? parse_json(stored) : with_one_task(stored, model::base_name(task));
  if (!may_manage(caller, job)) return public_part_of(definition);
  // An administrator may manage a job, but its variables and webhooks may hold its user's secrets.
  if (caller.user != job.user) {
    definition.erase("env");
    definition.erase("notify");
  }
  return definition;
}

Json run_json(const db::RunRow& run) {
  Json json{{"task", run.task},
            {"state", run.state},
            {"nodes", run.nodes},
            {"cores", run.cores},
            {"start", unix_seconds(run.start)},
            {"end", unix_seconds(run.end)}};
  if (!run.gpus.empty()) json["gpus"] = run.gpus;
  return json;
}

Json promise_json(const db::PromisedEnd& end) {
  return {{"time", unix_seconds(end.made)},
          {"optimistic_end", unix_seconds(end.optimistic)},
          {"expected_end", unix_seconds(end.expected)},
          {"cautious_end", unix_seconds(end.cautious)}};
}

std::vector<db::RunRow> current_runs(const db::JobJournal& journal, const db::JobRow& job,
                                     const LiveProgress& live, const std::string& task) {
  std::vector<db::RunRow> runs = journal.runs(job.id, task);
  for (db::RunRow& run : runs) {
    if (run.state == "cancelling") run.state = "running";
    if (const auto end = live.expected_ends.find(run.task);
        run.state == "running" && end != live.expected_ends.end())
      run.end = end->second;
    if (!job.end || (run.state != "running" && run.state != "waiting")) continue;
    if (run.state == "running") run.end = job.end->time;
    run.state = "cancelled";
  }
  return runs;
}

orders::Status stored_status(const db::AttemptRow& attempt) {
  try {
    return orders::status_from_json(parse_json(attempt.status));
  } catch (const InputError&) {
    return {.outcome = orders::Outcome::unknown, .message = "its record cannot be read"};
  }
}

std::optional<model::Job> stored_definition(const db::JobJournal& journal, queue::JobId id) {
  try {
    return formats::job_from_json(parse_json(journal.definition(id)));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Json attempt_json(const db::JobRow& job, const db::AttemptRow& row, const LiveProgress& live, bool owner) {
  LiveProgress::OpenAttempt known;
  if (!row.status.empty()) {
    known.status = stored_status(row);
  } else if (const auto open = live.attempts.find(row.id); open != live.attempts.end()) {
    known = open->second;
  }
  if (!owner) known.status.message.clear();
  Json json = orders::status_to_json(known.status);
  json["attempt"] = row.id;
  json["task"] = row.task;
  json["nodes"] = row.nodes;
  json["given"] = unix_seconds(row.given);
  json["promised_end"] = unix_seconds(row.promised_end);
  json["summary"] = known.waiting ? summary_of_wait(known.status) : describe(known.status);
  if (!owner) return json;
  const std::string stem =
      row.spool + "/" + orders::job_folder(job.id, job.submitted) + "/" + std::to_string(row.id);
  json["host"] = row.host;
  json["output"] = stem + ".out";
  json["errors"] = stem + ".err";
  return json;
}

void SweepValues::add_to(Json& attempt) {
  const Json& outcome = member(attempt, "outcome");
  if (outcome == "running" || (outcome == "exited" && member(attempt, "exit") == 0)) return;
  if (!sweeps_) {
    sweeps_.emplace();
    model::Job job = stored_definition(journal_, id_).value_or(model::Job{});
    for (model::Task& task : job.tasks) {
      if (!task.sweep.empty()) sweeps_->emplace(std::string(task.name), std::move(task));
    }
  }
  const std::string copy = attempt.at("task");
  if (const auto sweep = sweeps_->find(model::base_name(copy)); sweep != sweeps_->end())
    attempt["values"] = orders::values_to_json(orders::sweep_values(sweep->second, copy));
}

}  // namespace blomers::service
