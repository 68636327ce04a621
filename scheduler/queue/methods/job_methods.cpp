#include "scheduler/queue/methods/job_methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/explain/expected_end.hpp"
#include "planner/explain/explanation.hpp"
#include "planner/formats/jobs.hpp"
#include "scheduler/queue/methods/dependency_findings.hpp"
#include "scheduler/queue/methods/dispatcher_findings.hpp"
#include "scheduler/queue/methods/ended_job_explanation.hpp"
#include "scheduler/queue/methods/hold_findings.hpp"
#include "scheduler/queue/methods/job_changes.hpp"
#include "scheduler/queue/methods/job_lookup.hpp"
#include "scheduler/queue/methods/job_views.hpp"
#include "scheduler/queue/methods/memory_overruns.hpp"
#include "scheduler/queue/methods/pause_findings.hpp"
#include "scheduler/queue/stored_job.hpp"
#include "scheduler/queue/submission.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_listed_holds = 100;

bool may_manage(const wire::Caller& caller, const db::JobRow& job) {
  return caller.role == wire::Role::admin || (!caller.user.empty() && caller.user == job.user);
}

/// An administrator may manage a job, but its variables and webhooks may hold its user's secrets.
Json definition_for(const wire::Caller& caller, const db::JobRow& job, const std::string& stored) {
  Json definition = parse_json(stored);
  if (!may_manage(caller, job)) return public_part_of(definition);
  if (caller.user != job.user) {
    definition.erase("env");
    definition.erase("notify");
  }
  return definition;
}

void add_warning(const model::Job& job, const nodes::Snapshot& pool, std::vector<std::string>& warnings) {
  constexpr std::size_t most_warnings = 5;
  const auto is_reservation = [](const model::Task& task) { return task.command.empty(); };
  if (warnings.size() == most_warnings || std::ranges::none_of(job.tasks, is_reservation)) return;
  std::int64_t cores = 0;
  for (const nodes::NodeSnapshot& node : pool.nodes)
    cores += node.unavailable.empty() ? node.capacity.total.cores : 0;
  if (std::optional<std::string> warning = reservation_warning(job, cores))
    warnings.push_back(*std::move(warning));
}

}  // namespace

void answer_on(Worker& worker, const wire::Call& call, std::function<void(const std::stop_token&)> work) {
  const bool taken = worker.submit(
      [call, work = std::move(work)](const std::stop_token& stop) { call.attempt([&] { work(stop); }); });
  if (!taken) call.fail(wire::Fault::unavailable, "too many such requests are waiting; try again");
}

JobMethods::JobMethods(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock,
                       PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool, Admission& admission,
                       TaskExecution& execution)
    : loop_(loop),
      clock_(clock),
      jobs_(jobs),
      planning_(planning),
      pool_(pool),
      admission_(admission),
      execution_(execution) {
  using enum wire::Role;
  methods.add("jobs.submit", submitter, "text file jobs directory key allow_namesakes input_sizes",
              std::bind_front(&JobMethods::submit, this));
  methods.add("jobs.list", reader, "user finished", std::bind_front(&JobMethods::list, this));
  methods.add("jobs.get", reader, "job only_attempts_after", std::bind_front(&JobMethods::get, this));
  methods.add("jobs.status", reader, "jobs user since", std::bind_front(&JobMethods::status, this));
  methods.add("jobs.requeue", submitter, "job tasks", std::bind_front(&JobMethods::requeue, this));
  methods.add("jobs.hold", submitter, "job tasks", [this](const wire::Call& call) { hold(call, true); });
  methods.add("jobs.release", submitter, "job tasks", [this](const wire::Call& call) { hold(call, false); });
  methods.add("jobs.retry", submitter, "job text file jobs tasks", std::bind_front(&JobMethods::retry, this));
  methods.add("jobs.wait", reader, "jobs timeout", std::bind_front(&JobMethods::wait, this));
  methods.add("schedule.past", reader, "since limit", std::bind_front(&JobMethods::list_past, this));
  methods.add("jobs.modify", submitter, "job task set set_tasks", std::bind_front(&JobMethods::modify, this));
  methods.add("jobs.cancel", submitter, "job tasks", std::bind_front(&JobMethods::cancel, this));
  methods.add("jobs.explain", reader, "job task", std::bind_front(&JobMethods::explain, this));
}

void JobMethods::submit(const wire::Call& call) {
  const std::string key = optional_member<std::string>(call.params(), "key").value_or("");
  if (key.size() > 200) refuse_member("key", "at most 200 bytes");
  const auto read = [this, call, key, pool = pool_.snapshot(), now = clock_.utc()](const std::stop_token&) {
    const bool allow_namesakes = optional_member<bool>(call.params(), "allow_namesakes").value_or(false);
    const auto jobs = std::make_shared<std::vector<Submitted>>();
    std::vector<std::string> warnings;
    for (model::Job& job : jobs_in(call, *pool, now)) {
      add_warning(job, *pool, warnings);
      std::string definition = dump_json(formats::job_to_json(job));
      jobs->push_back({std::move(job), std::move(definition), allow_namesakes});
    }
    const auto enqueue = [this, call, key, jobs, warnings] {
      jobs_.submit(call, std::move(*jobs), file_named_in(call.params()), key,
                   [call, warnings](const std::vector<db::JobRow>& rows) {
                     Json accepted = Json::array();
                     for (const db::JobRow& row : rows)
                       accepted.push_back({{"id", row.id}, {"name", row.name}});
                     Json answer{{"jobs", std::move(accepted)}};
                     if (!warnings.empty()) answer["warnings"] = warnings;
                     call.reply(answer);
                   });
    };
    loop_.dispatch([this, call, key, jobs, enqueue] {
      call.attempt([&] {
        for (const Submitted& each : *jobs) {
          if (check_) check_(each.job);
        }
        admission_.admit(call, jobs, key, enqueue);
      });
    });
  };
  constexpr std::size_t quick_to_read = 16 << 10;
  const Json& text = member(call.params(), "text");
  const std::size_t size =
      text.is_string() ? text.get_ref<const std::string&>().size() : dump_json(call.params()).size();
  size <= quick_to_read ? read({}) : answer_on(readings_, call, read);
}

void JobMethods::list(const wire::Call& call) {
  const std::string user = optional_member<std::string>(call.params(), "user").value_or("");
  const int finished = optional_member<int>(call.params(), "finished").value_or(100);
  if (finished < 0 || finished > 100'000) refuse_member("finished", "from 0 to 100000");
  planning_.when_current([this, call, user, finished] {
    Json jobs = Json::array();
    for (const db::JobRow& row : jobs_.journal().finished(user, finished)) jobs.push_back(summary_of(row));
    for (const auto& [id, queued] : jobs_.queue().jobs()) {
      const model::Job& job = queued.job();
      if (!user.empty() && job.user != user) continue;
      jobs.push_back(summary_of(
          {id, job.name, job.user, job.priority, job.deadline, queued.task_count(), queued.submitted()}));
    }
    std::set<queue::JobId> unqueued;
    for (const auto& [id, cause] : jobs_.unreadable()) unqueued.insert(id);
    for (const queue::JobId id : remote_jobs_->delegated_jobs()) unqueued.insert(id);
    for (const queue::JobId id : unqueued) {
      const db::JobRow row = jobs_.journal().find(id).value();
      if (user.empty() || row.user == user) jobs.push_back(summary_of(row));
    }
    call.reply({{"jobs", std::move(jobs)}});
  });
}

void JobMethods::get(const wire::Call& call) {
  const db::JobRow row = job_named_in(call, jobs_.journal());
  const bool whole = may_manage(call.caller(), row);
  const auto after = optional_member<std::int64_t>(call.params(), "only_attempts_after");
  Json summary = summary_of(row);
  summary["attempts"] =
      attempts_json(row, jobs_.journal().attempts(row.id, after.value_or(0)), execution_.attempts(), whole);
  if (whole) add_sweep_values(summary["attempts"], jobs_, row.id);
  if (const auto promised = jobs_.promised_end(row.id)) summary["promised"] = promise_json(*promised);
  if (whole) summary["key"] = jobs_.journal().key(row.id);
  if (remote_jobs_->runs_remotely(row)) {
    if (!after)
      summary["definition"] = definition_for(call.caller(), row, jobs_.journal().definition(row.id));
    return remote_jobs_->get(call, row, summary, whole);
  }
  if (after || jobs_.unreadable().contains(row.id)) return call.reply(summary);
  answer_on(answers_, call,
            [call, job = std::move(summary), row, definition = jobs_.journal().definition(row.id),
             runs = current_runs(jobs_, row)](const std::stop_token&) mutable {
              job["definition"] = definition_for(call.caller(), row, definition);
              job["runs"] = Json::array();
              for (const db::RunRow& run : runs) job["runs"].push_back(run_json(run));
              call.reply(job);
            });
}

void JobMethods::cancel(const wire::Call& call) {
  const db::JobRow row = own_job_named_in(call);
  if (row.end && row.end->outcome != "cancelled")
    throw InputError(fmt::format("the job {} has ended already", in_quotes(row.name)));
  if (call.params().contains("tasks")) return cancel_tasks(call, row);
  jobs_.cancel(call, row.id, [this, id = row.id, reply = reply_with_job(call, row)] {
    remote_jobs_->recall(id);  // only now, since it may have left while the cancellation waited for the disk
    reply();
  });
}

void JobMethods::cancel_tasks(const wire::Call& call, const db::JobRow& row) {
  const std::vector<std::string> names = tasks_in(call.params());
  require_changeable(row);
  const queue::QueuedJob* job = jobs_.queue().find(row.id);
  if (job == nullptr) return reply_with_job(call, row)();
  jobs_.cancel_tasks(call, row.id, copies_named(*job, names),
                     [this, reply = reply_with_job(call, row)] { planning_.when_current(reply); });
}

void JobMethods::modify(const wire::Call& call) {
  const db::JobRow row = own_job_named_in(call);
  if (row.end) throw InputError(fmt::format("the job {} has ended already", in_quotes(row.name)));
  require_changeable(row);
  const auto change = [call, now = clock_.utc()](model::Job& job) {
    apply_modification(job, call.params(), now);
  };
  jobs_.modify(call, row.id, change,
               [this, reply = reply_with_job(call, row)] { planning_.when_current(reply); });
}

void JobMethods::hold(const wire::Call& call, bool held) {
  const db::JobRow row = own_job_named_in(call);
  if (row.end) throw InputError(fmt::format("the job {} has ended already", in_quotes(row.name)));
  require_changeable(row);
  const auto changed = [this, reply = reply_with_job(call, row)] { planning_.when_current(reply); };
  std::vector<std::string> names = tasks_in(call.params());
  const queue::QueuedJob* const job = jobs_.queue().find(row.id);
  if (job != nullptr && names.empty() && !held && !job->held())
    names.assign(job->held_tasks().begin(), job->held_tasks().end());
  if (job == nullptr || names.empty()) return jobs_.hold(call, row.id, held, changed);
  jobs_.hold_tasks(call, row.id, full_names(*job, names), held, changed);
}

void JobMethods::retry(const wire::Call& call) {
  const db::JobRow row = own_job_named_in(call);
  require_changeable(row);
  if (row.end && execution_.attempts().count_of(row.id) > 0) {
    throw InputError(fmt::format(
        "some tasks of the job {} are not known to have stopped; its dispatcher must end them first",
        in_quotes(row.name)));
  }
  const auto queued = [this, reply = reply_with_job(call, row)] { planning_.when_current(reply); };
  const bool corrects = call.params().contains("text") || call.params().contains("jobs");
  std::vector<std::string> names = tasks_in(call.params());
  if (corrects && !names.empty()) throw InputError("a correction is for the whole job, so name no task");
  if (!corrects && (!row.end || !names.empty()))
    return jobs_.retry_tasks(call, row.id, std::move(names), queued);
  std::optional<model::Job> corrected;
  if (corrects) {
    // Its commands would run as that user.
    if (call.caller().user != row.user)
      throw wire::RpcError(wire::Fault::forbidden,
                           fmt::format("only {} may correct the job {}", row.user, in_quotes(row.name)));
    corrected = correction_among(jobs_in(call, *pool_.snapshot(), clock_.utc()), row.name);
    if (check_) check_(*corrected);
  }
  jobs_.retry(call, row.id, queued, std::move(corrected));
}

void JobMethods::wait(const wire::Call& call) {
  const double timeout = optional_member<double>(call.params(), "timeout").value_or(20);
  if (timeout < 0 || timeout > 120) refuse_member("timeout", "from 0 to 120 seconds");
  const std::vector<queue::JobId> ids = job_ids_in(call.params());
  execution_.waits().wait(ids, Seconds{timeout}, [this, call, ids](bool over) {
    Json jobs = Json::array();
    for (const queue::JobId id : ids) {
      const std::optional<db::JobRow> row = jobs_.journal().find(id);
      if (!row) return call.fail(wire::Fault::not_found, fmt::format("there is no job {}", id));
      jobs.push_back(summary_of(*row));
    }
    call.reply({{"jobs", std::move(jobs)}, {"over", over}});
  });
}

void JobMethods::list_past(const wire::Call& call) {
  const Timestamp since = from_unix_seconds(optional_member<double>(call.params(), "since").value_or(0));
  const int limit = optional_member<int>(call.params(), "limit").value_or(5000);
  if (limit < 0 || limit > 20'000) refuse_member("limit", "from 0 to 20000");
  Json runs = Json::array();
  for (const auto& [id, name, run] : jobs_.journal().runs_since(since, limit)) {
    runs.push_back(run_json(run));
    runs.back().update({{"id", id}, {"job", name}});
  }
  call.reply({{"runs", std::move(runs)}});
}

std::function<void()> JobMethods::reply_with_job(const wire::Call& call, const db::JobRow& row) {
  return [this, call, row] { call.reply(summary_of(jobs_.journal().find(row.id).value_or(row))); };
}

db::JobRow JobMethods::own_job_named_in(const wire::Call& call) {
  db::JobRow row = job_named_in(call, jobs_.journal());
  if (may_manage(call.caller(), row)) return row;
  throw wire::RpcError(wire::Fault::forbidden,
                       fmt::format("the job {} belongs to {}", in_quotes(row.name), row.user));
}

void JobMethods::require_changeable(const db::JobRow& row) const {
  remote_jobs_->require_local(row);
  if (jobs_.unreadable().contains(row.id))
    throw InputError(
        fmt::format("the job {} cannot be read: {}", in_quotes(row.name), unreadable_job_remedy(row.id)));
}

void JobMethods::explain(const wire::Call& call) {
  const db::JobRow row = job_named_in(call, jobs_.journal());
  const std::string task = optional_member<std::string>(call.params(), "task").value_or("");
  planning_.when_current([this, call, asked = row, task] {
    const db::JobRow job = jobs_.journal().find(asked.id).value_or(asked);
    if (remote_jobs_->runs_remotely(job)) return remote_jobs_->explain(call, job);
    const bool owner = may_manage(call.caller(), job);
    if (const auto unreadable = jobs_.unreadable().find(job.id); unreadable != jobs_.unreadable().end()) {
      // The cause may quote a command.
      const explain::Finding finding{"unreadable", "", owner ? unreadable->second : "its owner may see why",
                                     unreadable_job_remedy(job.id)};
      return call.reply(explain::to_json({job.name,
                                          task,
                                          "unreadable",
                                          "it cannot be read from the database, so it is set aside",
                                          {finding}}));
    }
    const DependencyFindings dependencies(jobs_, job);
    if (job.end) {
      explain::Explanation ended = explain_ended_job(jobs_.journal(), job, task, owner);
      dependencies.add_to(ended);
      return call.reply(explain::to_json(ended));
    }
    if (job.held) {
      return call.reply(explain::to_json({.job = job.name,
                                          .task = task,
                                          .state = "held",
                                          .summary = "none of its tasks starts until \"blomers release\""}));
    }
    answer_on(
        answers_, call,
        [call, key = model::JobKey{job.id, job.name}, task, dependencies, schedule = planning_.schedule(),
         now = clock_.utc(), holds = HoldFindings(jobs_.queue().find(job.id), task),
         overruns = memory_findings(jobs_.journal(), job.id, task),
         add_remark = remote_jobs_->remark_on(job.id),
         pauses = PauseFindings(jobs_.queue(), execution_.attempts(), pool_, job.id),
         findings = DispatcherFindings(jobs_, execution_.attempts(), job.id, owner)](const std::stop_token&) {
          explain::Explanation planned =
              explain::explain_job(schedule->jobs, schedule->pool, schedule->plan, key, task,
                                   schedule->tentative.contains(key.id) ? std::nullopt : std::optional(now));
          holds.add_to(planned);
          dependencies.add_to(planned);
          pauses.add_to(planned);
          findings.add_to(planned);
          planned.findings.insert(planned.findings.end(), overruns.begin(), overruns.end());
          Json explanation = explain::to_json(planned);
          add_remark(explanation);
          call.reply(explanation);
        });
  });
}

Json JobMethods::summary_of(const db::JobRow& row) const {
  Json job{{"id", row.id},
           {"name", row.name},
           {"user", row.user},
           {"priority", row.priority},
           {"submitted", unix_seconds(row.submitted)},
           {"tasks", row.tasks},
           {"running", 0},
           {"unplaced", 0}};
  if (row.deadline) job["deadline"] = unix_seconds(*row.deadline);
  if (const auto backup = row.restored ? row.restored : jobs_.restored_from(row.id))
    job["restored"] = unix_seconds(*backup);
  if (jobs_.unreadable().contains(row.id)) {
    job.update({{"state", "unreadable"}, {"done", 0}, {"failed", 0}, {"skipped", 0}});
    return job;
  }
  const queue::QueuedJob* queued = jobs_.queue().find(row.id);
  if (queued == nullptr || queued->has_started()) add_memory_overruns(jobs_.journal(), row.id, job);
  if (queued == nullptr) {
    const db::JobEnd end = row.end.value_or(db::JobEnd{});
    job.update({{"state", end.outcome},
                {"ended", unix_seconds(end.time)},
                {"running", execution_.attempts().count_of(row.id)},
                {"done", end.done},
                {"failed", end.failed},
                {"skipped", end.skipped},
                {"late", row.deadline && end.time > *row.deadline}});
    remote_jobs_->describe(row, job);
    return job;
  }
  job.update({{"state", queued->has_started() ? "running" : "queued"},
              {"running", queued->running()},
              {"done", queued->done()},
              {"failed", queued->failed()},
              {"skipped", queued->skipped()}});
  for (const model::JobDependency& dependency : queued->awaited().pending) {
    if (queued->awaits_jobs()) job["after"].push_back(dependency.job);
  }
  if (queued->has_commands()) job["attended"] = execution_.has_dispatcher(row.id);
  for (const auto& [key, holds] :
       {std::pair{"stuck", &Attempt::is_stuck}, {"waiting", &Attempt::is_waiting}}) {
    if (const std::size_t count = execution_.attempts().of_job_where(row.id, holds).size(); count > 0)
      job[key] = count;
  }
  std::vector<std::string> holds = queued->effective_holds();
  holds.resize(std::min(holds.size(), most_listed_holds));
  if (!holds.empty()) job["held_tasks"] = holds;
  if (queued->held()) job["state"] = "held";
  if (queued->held() || !holds.empty()) return job;
  const queue::Schedule& schedule = *planning_.schedule();
  if (const model::PlannedJob* planned = schedule.planned(row.id)) {
    job.update({{"unplaced", planned->unplaced}, {"late", planned->lateness > 0}});
    if (const auto end = explain::expected_end_of(*planned, schedule.plan.origin)) {
      explain::put_expected_end(*end, job);
      job["planned_end"] = unix_seconds(schedule.plan.origin + Seconds{*planned->end});
    }
  }
  return job;
}

}  // namespace blomers::service
