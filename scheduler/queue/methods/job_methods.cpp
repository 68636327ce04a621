#include "scheduler/queue/methods/job_methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/explain/explanation.hpp"
#include "planner/formats/jobs.hpp"
#include "scheduler/queue/methods/dependency_findings.hpp"
#include "scheduler/queue/methods/dispatcher_findings.hpp"
#include "scheduler/queue/methods/ended_job_explanation.hpp"
#include "scheduler/queue/methods/job_changes.hpp"
#include "scheduler/queue/methods/node_tasks.hpp"
#include "scheduler/queue/methods/pause_findings.hpp"
#include "scheduler/queue/methods/plan_explanation.hpp"
#include "scheduler/queue/methods/task_findings.hpp"
#include "scheduler/queue/queries/job_lookup.hpp"
#include "scheduler/queue/queries/job_views.hpp"
#include "scheduler/queue/queries/memory_overruns.hpp"
#include "scheduler/queue/stored_job.hpp"
#include "scheduler/queue/submission.hpp"
#include "wire/answer_on.hpp"

namespace blomers::service {
namespace {

/// Whether it is within `budget` bytes as text. It looks at no more of it than that.
bool fits_in(const Json& value, std::ptrdiff_t& budget) {
  budget -= 8 + (value.is_string() ? std::ssize(value.get_ref<const std::string&>()) : 0);
  return budget >= 0 && (!value.is_structured() ||
                         std::ranges::all_of(value, [&](const Json& part) { return fits_in(part, budget); }));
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

JobMethods::JobMethods(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock,
                       PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool, Admission& admission,
                       TaskExecution& execution)
    : loop_(loop),
      clock_(clock),
      jobs_(jobs),
      planning_(planning),
      pool_(pool),
      admission_(admission),
      execution_(execution),
      queries_(methods, loop, clock, jobs, planning, execution),
      large_requests_(methods, loop) {
  using enum wire::Role;
  methods.add("jobs.submit", submitter, "text file jobs directory key allow_namesakes input_sizes",
              std::bind_front(&JobMethods::submit, this));
  methods.add("jobs.requeue", submitter, "job tasks", std::bind_front(&JobMethods::requeue, this));
  methods.add("jobs.hold", submitter, "job tasks", [this](const wire::Call& call) { hold(call, true); });
  methods.add("jobs.release", submitter, "job tasks", [this](const wire::Call& call) { hold(call, false); });
  methods.add("jobs.retry", submitter, "job text file jobs tasks", std::bind_front(&JobMethods::retry, this));
  methods.add("jobs.modify", submitter, "job task set set_tasks", std::bind_front(&JobMethods::modify, this));
  methods.add("jobs.cancel", submitter, "job tasks", std::bind_front(&JobMethods::cancel, this));
  methods.add("nodes.tasks", reader, "node", [this](const wire::Call& call) {
    const auto wanted = required_member<std::string>(call.params(), "node");
    const nodes::LiveNode* const node = pool_.registry().find(wanted);
    call.reply(node_tasks_json(jobs_.queue(), node != nullptr ? node->name : wanted));
  });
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
  read_params(call, read);
}

void JobMethods::read_params(const wire::Call& call, const Worker::Work& read) {
  std::ptrdiff_t quick_to_read = 16 << 10;
  fits_in(call.params(), quick_to_read) ? read({}) : answer_on(readings_, call, read);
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
  jobs_.cancel_tasks(call, row.id, full_names(*job, names),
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
  if (!corrects) return jobs_.retry(call, row.id, queued);
  // Its commands would run as that user.
  if (call.caller().user != row.user)
    throw wire::RpcError(wire::Fault::forbidden,
                         fmt::format("only {} may correct the job {}", row.user, in_quotes(row.name)));
  read_params(call,
              [this, call, row, queued, pool = pool_.snapshot(), now = clock_.utc()](const std::stop_token&) {
                const auto corrected =
                    std::make_shared<model::Job>(correction_among(jobs_in(call, *pool, now), row.name));
                loop_.dispatch([this, call, id = row.id, queued, corrected] {
                  call.attempt([&] {
                    if (check_) check_(*corrected);
                    jobs_.retry(call, id, queued, std::move(*corrected));
                  });
                });
              });
}

void JobMethods::requeue(const wire::Call& call) {
  const db::JobRow row = own_job_named_in(call);
  if (row.end) throw InputError(fmt::format("the job {} has ended already", in_quotes(row.name)));
  require_changeable(row);
  call.reply({{"stopped", execution_.requeue(row.id, string_list_member(call.params(), "tasks"))}});
}

std::function<void()> JobMethods::reply_with_job(const wire::Call& call, const db::JobRow& row) {
  return
      [this, call, row] { call.reply(queries_.summaries().of(jobs_.journal().find(row.id).value_or(row))); };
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
      return queries_.reader_for(job.tasks).read(call, [=](db::Database& database) {
        explain::Explanation ended = explain_ended_job(db::JobJournal(database), job, task, owner);
        dependencies.add_to(ended);
        call.reply(explain::to_json(ended));
      });
    }
    if (jobs_.queue().find(job.id) == nullptr)
      return call.fail(wire::Fault::not_found, fmt::format("there is no job {}", job.id));
    if (job.held) {
      return call.reply(explain::to_json({.job = job.name,
                                          .task = task,
                                          .state = "held",
                                          .summary = "none of its tasks starts until \"blomers release\""}));
    }
    answer_on(
        answers_, call,
        [call, queued = *jobs_.queue().find(job.id), task, dependencies, schedule = planning_.schedule(),
         now = clock_.utc(), of_tasks = TaskFindings(*jobs_.queue().find(job.id), task),
         overruns = memory_findings(jobs_.journal(), job.id, task),
         add_remark = remote_jobs_->remark_on(job.id),
         pauses = PauseFindings(jobs_.queue(), execution_.attempts(), pool_, job.id),
         findings = DispatcherFindings(jobs_, execution_.attempts(), job.id, owner)](const std::stop_token&) {
          explain::Explanation planned = explain_planned_job(*schedule, queued, task, now);
          of_tasks.add_to(planned);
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

}  // namespace blomers::service
