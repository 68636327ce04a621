// blomers wait, hold, release and retry: following and controlling submitted jobs.
#include <fmt/core.h>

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
    dispatcher.emplace(connection.target(), options.engine, dispatch::Dispatcher::Scope{.jobs = ids},
                       options.run && !session.json());
  return JobWatch(session, connection, signals, dispatcher ? &*dispatcher : nullptr)
      .follow(ids, options.limit);
}

Json change_jobs(SchedulerConnection& connection, const std::string& method,
                 const std::vector<std::int64_t>& ids) {
  Json jobs = Json::array();
  for (const std::int64_t id : ids) jobs.push_back(connection.scheduler().call(method, {{"job", id}}));
  return jobs;
}

ExitStatus print_changed(const Session& session, const Json& jobs) {
  if (!session.print_if_json({{"jobs", jobs}})) fmt::print("{}", job_table(jobs));
  return ExitStatus::done;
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
    BackgroundDispatcher dispatcher(connection.target(), options->engine, {.jobs = ids}, !session.json());
    change_jobs(connection, "jobs.retry", ids);
    return JobWatch(session, connection, signals, &dispatcher).follow(ids);
  });
}

}  // namespace blomers::cli
