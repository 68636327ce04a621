// blomers wait, cancel, hold, release and retry: following and controlling submitted jobs.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/client/job_watch.hpp"
#include "cli/client/requests.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/correction.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"
#include "planner/model/job.hpp"

namespace blomers::cli {
namespace {

struct JobOptions {
  std::vector<std::string> names;
  std::optional<Seconds> limit;
  dispatch::EngineSettings engine;
  bool run = false;
};

struct CancelOptions : JobOptions {
  std::vector<std::string> tasks;
  std::string user;
  bool all = false;
};

struct RetryOptions : JobOptions {
  Correction correction;
  std::vector<std::string> tasks;
};

void start_dispatcher(std::optional<BackgroundDispatcher>& dispatcher, SchedulerConnection& connection,
                      const JobOptions& options, const std::vector<std::int64_t>& ids, bool show_output) {
  connection.with_takeover([&] {
    dispatcher.emplace(connection.target(), options.engine, dispatch::Dispatcher::Scope{.jobs = ids},
                       show_output);
  });
}

ExitStatus wait_for_jobs(Session& session, const JobOptions& options) {
  const BlockedSignals signals;
  SchedulerConnection connection = options.names.empty()
                                       ? SchedulerConnection::configured(session)
                                       : SchedulerConnection::for_job(session, options.names.front());
  std::vector<std::int64_t> ids = connection.ids_of(options.names);
  if (options.names.empty()) {
    for (const Json& job : connection.own_queued_jobs()) ids.push_back(job.at("id"));
  }
  std::optional<BackgroundDispatcher> dispatcher;
  if (!ids.empty() && (options.run || connection.depends_on_us()))
    start_dispatcher(dispatcher, connection, options, ids, options.run && !session.json());
  return JobWatch(session, connection, signals, dispatcher ? &*dispatcher : nullptr)
      .follow(ids, options.limit);
}

/// Limits a request to these tasks, if there are any.
Json for_tasks(Json params, const std::vector<std::string>& tasks) {
  if (!tasks.empty()) params["tasks"] = tasks;
  return params;
}

void declare_task_option(const Command& command, std::vector<std::string>& tasks) {
  command.option("--task", "TASK", tasks, "Only this task, such as render or render[3]; may be repeated");
}

void require_one_job(const std::vector<std::string>& names, const std::vector<std::string>& tasks) {
  if (!tasks.empty() && names.size() != 1) throw InputError("--task goes with one job");
}

Json change_jobs(SchedulerConnection& connection, const std::string& method,
                 const std::vector<std::int64_t>& ids, const std::vector<std::string>& tasks = {}) {
  Json jobs = Json::array();
  for (const std::int64_t id : ids) jobs.push_back(connection.call(method, for_tasks({{"job", id}}, tasks)));
  return jobs;
}

/// A private scheduler may store a retry and end before it answers, so the job is looked at before a second
/// try.
void retry_with_takeover(SchedulerConnection& connection, const Json& params) {
  const Json& id = params.at("job");
  bool repeated = false;
  connection.with_takeover([&] {
    wire::Client& scheduler = connection.scheduler();
    if (std::exchange(repeated, true) &&
        !scheduler.call("jobs.get", {{"job", id}, {"only_attempts_after", INT64_MAX}}).contains("ended"))
      return;
    call_in_parts(scheduler, "jobs.retry", params, wire::default_call_timeout);
  });
}

ExitStatus print_changed(const Session& session, const Json& jobs) {
  if (!session.print_if_json({{"jobs", jobs}})) fmt::print("{}", job_table(jobs));
  return ExitStatus::done;
}

ExitStatus cancel_users_jobs(Session& session, const std::string& user) {
  SchedulerConnection connection = SchedulerConnection::configured(session);
  const Json queued = user.empty()
                          ? connection.own_queued_jobs()
                          : connection.call("jobs.list", {{"user", user}, {"finished", 0}}).at("jobs");
  Json jobs = Json::array();
  // The latest goes first, since it may wait for the end of an earlier one.
  for (auto job = queued.rbegin(); job != queued.rend(); ++job) {
    try {
      jobs.insert(jobs.begin(), connection.call("jobs.cancel", {{"job", job->at("id")}}));
    } catch (const InputError& error) {
      fmt::print(stderr, "blomers: {}\n", error.what());  // it has ended meanwhile
    }
  }
  return print_changed(session, jobs);
}

/// As for logs and explain, a task may follow its job's name. A word that names a job is that job.
bool names_a_task(SchedulerConnection& connection, const std::vector<std::string>& names) {
  if (names.size() != 2) return false;
  try {
    connection.job(names[1]);
    return false;
  } catch (const Error&) {
    const Json job = connection.definition(connection.job(names[0]).at("id"), names[1]);
    return std::ranges::any_of(member(job, "tasks"), [&](const Json& task) {
      return task.value("name", "") == model::base_name(names[1]);
    });
  }
}

ExitStatus cancel_jobs(Session& session, const CancelOptions& options) {
  const bool by_user = options.all || !options.user.empty();
  if (by_user != options.names.empty()) throw InputError("give either jobs, or --all or --user");
  require_one_job(options.names, options.tasks);
  if (by_user) return cancel_users_jobs(session, options.user);
  SchedulerConnection connection = SchedulerConnection::for_job_or_default(session, options.names.front());
  if (const auto tasks =
          names_a_task(connection, options.names) ? std::vector{options.names[1]} : options.tasks;
      !tasks.empty()) {
    const Json params{{"job", connection.job(options.names.front()).at("id")}, {"tasks", tasks}};
    return print_changed(session, Json::array({connection.call("jobs.cancel", params)}));
  }
  const std::vector<std::int64_t> ids = connection.ids_of(options.names);
  const Json jobs = change_jobs(connection, "jobs.cancel", ids);
  if (connection.depends_on_us()) {
    // The run was killed, so nobody else will stop its tasks.
    BackgroundDispatcher dispatcher(connection.target(), options.engine, {.jobs = ids}, false);
    while (connection.call("jobs.wait", {{"jobs", ids}, {"timeout", 1}}).at("over") != true) {
    }
    dispatcher.finish();
  }
  return print_changed(session, jobs);
}

ExitStatus retry_jobs(Session& session, RetryOptions& options) {
  const BlockedSignals signals;
  const std::vector<std::string> names = options.correction.read(session, options.names);
  require_one_job(names, options.tasks);
  SchedulerConnection connection = SchedulerConnection::for_job(session, names.front());
  const std::vector<std::int64_t> ids = connection.ids_of(names);
  std::vector<Json> requests;
  requests.reserve(ids.size());
  for (const std::int64_t id : ids)
    requests.push_back(for_tasks(options.correction.params_for(connection, id), options.tasks));
  if (!options.run && connection.private_scheduler() == nullptr) {
    Json jobs = Json::array();
    for (const Json& params : requests) jobs.push_back(connection.call("jobs.retry", params));
    return print_changed(session, jobs);
  }
  std::optional<BackgroundDispatcher> dispatcher;
  start_dispatcher(dispatcher, connection, options, ids, !session.json());
  for (const Json& params : requests) retry_with_takeover(connection, params);
  return JobWatch(session, connection, signals, &*dispatcher).follow(ids);
}

void add_change(Session& session, const std::string& verb, const std::string& summary) {
  const auto names = std::make_shared<std::vector<std::string>>();
  const auto tasks = std::make_shared<std::vector<std::string>>();
  const Command command = session.command(verb, summary);
  command.argument("JOB", *names, "A name or an ID");
  declare_task_option(command, *tasks);
  command.example("blomers " + verb + " film")
      .example("blomers " + verb + " film --task encode")
      .action([names, tasks, verb, &session] {
        require_one_job(*names, *tasks);
        SchedulerConnection connection = SchedulerConnection::for_job(session, names->front());
        return print_changed(session,
                             change_jobs(connection, "jobs." + verb, connection.ids_of(*names), *tasks));
      });
}

}  // namespace

void add_wait(Session& session) {
  const auto options = std::make_shared<JobOptions>();
  const Command command = session.command("wait", "Wait for jobs to end; fails unless they succeed");
  command
      .argument("JOB", options->names, "A name or an ID; with none, all your queued jobs",
                Command::Need::optional)
      .flag("--run", options->run, "Also run them, and show their output")
      .option("--timeout", "TIME", parse_into(options->limit, parse_duration), "Give up after this long");
  declare_engine_options(command, options->engine);
  command.example("blomers wait film && mpv film.mp4").action([options, &session] {
    return wait_for_jobs(session, *options);
  });
}

void add_cancel(Session& session) {
  const auto options = std::make_shared<CancelOptions>();
  const Command command =
      session.command("cancel", "Take jobs or tasks out of the queue, and end those that are running");
  command.argument("JOB", options->names, "A name or an ID", Command::Need::optional);
  declare_task_option(command, options->tasks);
  command.flag("--all", options->all, "All your jobs")
      .option("--user", "NAME", options->user, "All this user's jobs")
      .example("blomers cancel film")
      .example("blomers cancel film --task 'render[3]'")
      .action([options, &session] { return cancel_jobs(session, *options); });
}

void add_hold(Session& session) {
  add_change(session, "hold", "Start no more tasks of these jobs; running tasks continue");
  add_change(session, "release", "Let held jobs continue");
}

void add_retry(Session& session) {
  const auto options = std::make_shared<RetryOptions>();
  const Command command =
      session.command("retry", "Resume failed or cancelled jobs, keeping what they have done");
  command
      .argument("JOB", options->names, "A name or an ID. The last may be a corrected file",
                Command::Need::optional)
      .flag("--run", options->run, "Also run them and wait (always so without a scheduler)");
  declare_task_option(command, options->tasks);
  options->correction.declare(command);
  declare_engine_options(command, options->engine);
  command.example("blomers retry film")
      .example("blomers retry film --task 'render[3]'")
      .example("blomers retry film.xml")
      .example("blomers retry film --memory 16GiB")
      .action([options, &session] { return retry_jobs(session, *options); });
}

}  // namespace blomers::cli
