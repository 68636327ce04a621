// blomers wait, cancel, hold, release and retry: following and controlling submitted jobs.
#include <fmt/core.h>

#include <utility>

#include "cli/client/job_watch.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

struct JobOptions {
  std::vector<std::string> names;
  std::optional<Seconds> limit;
  dispatch::EngineSettings engine;
  bool run = false;
};

/// Every name is looked up first, so that one wrong name changes nothing.
std::vector<std::int64_t> ids_of(SchedulerConnection& connection, const std::vector<std::string>& names) {
  std::vector<std::int64_t> ids;
  ids.reserve(names.size());
  for (const std::string& name : names) ids.push_back(connection.job(name).at("id"));
  return ids;
}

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
  std::vector<std::int64_t> ids = ids_of(connection, options.names);
  if (options.names.empty()) {
    for (const Json& job : connection.own_queued_jobs()) ids.push_back(job.at("id"));
  }
  std::optional<BackgroundDispatcher> dispatcher;
  if (!ids.empty() && (options.run || connection.depends_on_us()))
    start_dispatcher(dispatcher, connection, options, ids, options.run && !session.json());
  return JobWatch(session, connection, signals, dispatcher ? &*dispatcher : nullptr)
      .follow(ids, options.limit);
}

Json change_jobs(SchedulerConnection& connection, const std::string& method,
                 const std::vector<std::int64_t>& ids) {
  Json jobs = Json::array();
  for (const std::int64_t id : ids) jobs.push_back(connection.call(method, {{"job", id}}));
  return jobs;
}

/// A private scheduler may store a retry and end before it answers, so the job is looked at before a second
/// try.
void retry_with_takeover(SchedulerConnection& connection, std::int64_t id) {
  bool repeated = false;
  connection.with_takeover([&] {
    wire::Client& scheduler = connection.scheduler();
    if (std::exchange(repeated, true) &&
        !scheduler.call("jobs.get", {{"job", id}, {"only_attempts_after", INT64_MAX}}).contains("ended"))
      return;
    scheduler.call("jobs.retry", {{"job", id}});
  });
}

ExitStatus print_changed(const Session& session, const Json& jobs) {
  if (!session.print_if_json({{"jobs", jobs}})) fmt::print("{}", job_table(jobs));
  return ExitStatus::done;
}

ExitStatus cancel_jobs(Session& session, const JobOptions& options) {
  SchedulerConnection connection = SchedulerConnection::for_job_or_default(session, options.names.front());
  const std::vector<std::int64_t> ids = ids_of(connection, options.names);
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

void add_change(Session& session, const std::string& verb, const std::string& summary) {
  const auto names = std::make_shared<std::vector<std::string>>();
  session.command(verb, summary)
      .argument("JOB", *names, "A name or an ID")
      .example("blomers " + verb + " film")
      .action([names, verb, &session] {
        SchedulerConnection connection = SchedulerConnection::for_job(session, names->front());
        return print_changed(session, change_jobs(connection, "jobs." + verb, ids_of(connection, *names)));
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
  const auto options = std::make_shared<JobOptions>();
  session.command("cancel", "Take jobs out of the queue, and end their running tasks")
      .argument("JOB", options->names, "A name or an ID")
      .example("blomers cancel film")
      .action([options, &session] { return cancel_jobs(session, *options); });
}

void add_hold(Session& session) {
  add_change(session, "hold", "Start no more tasks of these jobs; running tasks continue");
  add_change(session, "release", "Let held jobs continue");
}

void add_retry(Session& session) {
  const auto options = std::make_shared<JobOptions>();
  const Command command =
      session.command("retry", "Resume failed or cancelled jobs, keeping what they have done");
  command.argument("JOB", options->names, "A name or an ID")
      .flag("--run", options->run, "Also run them and wait (always so without a scheduler)");
  declare_engine_options(command, options->engine);
  command.example("blomers retry film").action([options, &session] {
    const BlockedSignals signals;
    SchedulerConnection connection = SchedulerConnection::for_job(session, options->names.front());
    const std::vector<std::int64_t> ids = ids_of(connection, options->names);
    if (!options->run && connection.private_scheduler() == nullptr)
      return print_changed(session, change_jobs(connection, "jobs.retry", ids));
    std::optional<BackgroundDispatcher> dispatcher;
    start_dispatcher(dispatcher, connection, *options, ids, !session.json());
    for (const std::int64_t id : ids) retry_with_takeover(connection, id);
    return JobWatch(session, connection, signals, &*dispatcher).follow(ids);
  });
}

}  // namespace blomers::cli
