#include "scheduler/queue/methods/job_views.hpp"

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

}  // namespace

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

std::vector<db::RunRow> current_runs(const PersistentQueue& jobs, const db::JobRow& row) {
  std::vector<db::RunRow> runs = jobs.journal().runs(row.id);
  const queue::QueuedJob* job = jobs.queue().find(row.id);
  for (db::RunRow& run : runs) {
    if (run.state == "cancelling") run.state = "running";
    if (job != nullptr && job->running_tasks().contains(run.task)) run.end = job->runs().at(run.task).end;
    if (!row.end || (run.state != "running" && run.state != "waiting")) continue;
    if (run.state == "running") run.end = row.end->time;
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

void add_sweep_values(Json& attempts, const PersistentQueue& jobs, queue::JobId id) {
  const auto has_failed = [](const Json& attempt) {
    return member(attempt, "outcome") != "running" &&
           (member(attempt, "outcome") != "exited" || member(attempt, "exit") != 0);
  };
  if (std::ranges::none_of(attempts, has_failed)) return;
  std::optional<queue::QueuedJob> ended;
  const queue::QueuedJob* job = jobs.queue().find(id);
  if (job == nullptr) {
    std::optional<model::Job> definition = stored_definition(jobs.journal(), id);
    if (!definition) return;
    job = &ended.emplace(id, std::move(*definition), Timestamp{});
  }
  for (Json& attempt : attempts) {
    const std::string copy = attempt.at("task");
    const model::Task* task = job->task(copy);
    if (task != nullptr && !task->sweep.empty() && has_failed(attempt))
      attempt["values"] = orders::values_to_json(orders::sweep_values(*task, copy));
  }
}

Json attempts_json(const db::JobRow& job, const std::vector<db::AttemptRow>& rows, const Attempts& open,
                   bool owner) {
  const std::string folder = orders::job_folder(job.id, job.submitted);
  Json list = Json::array();
  for (const db::AttemptRow& row : rows) {
    orders::Status status;
    bool waiting = false;
    if (const auto live = open.all().find(row.id); live != open.all().end()) {
      status = live->second.latest;
      waiting = live->second.is_waiting();
      if (live->second.holder == 0 && live->second.order_sent)
        status.message = std::string(live->second.is_stuck() ? "or has ended unreported, since " : "") +
                         "its dispatcher on " + row.host + " is away";
    } else if (!row.status.empty()) {
      status = stored_status(row);
    }
    if (!owner) status.message.clear();
    Json& json = list.emplace_back(orders::status_to_json(status));
    json.update({{"attempt", row.id},
                 {"task", row.task},
                 {"nodes", row.nodes},
                 {"given", unix_seconds(row.given)},
                 {"promised_end", unix_seconds(row.promised_end)},
                 {"summary", waiting ? summary_of_wait(status) : describe(status)}});
    const std::string stem = row.spool + "/" + folder + "/" + std::to_string(row.id);
    if (owner) json.update({{"host", row.host}, {"output", stem + ".out"}, {"errors", stem + ".err"}});
  }
  return list;
}

}  // namespace blomers::service
