// blomers wait, hold, release and retry: the course of jobs that have been submitted.
#include <fmt/core.h>

#include "cli/client/job_watch.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

struct Course {
  std::vector<std::string> names;
  std::optional<Seconds> limit;
  dispatch::EngineSettings engine;
  bool run = false;
};

/// Every name is looked up first, so that a slip in one changes none.
std::vector<std::int64_t> ids_of(SchedulerConnection& venue, const std::vector<std::string>& names) {
  std::vector<std::int64_t> ids;
  ids.reserve(names.size());
  for (const std::string& name : names) ids.push_back(venue.job(name).at("id"));
  return ids;
}

ExitStatus wait_for_jobs(Session& session, const Course& course) {
  const BlockedSignals signals;
  SchedulerConnection venue = course.names.empty()
                                  ? SchedulerConnection::standing(session)
                                  : SchedulerConnection::for_job(session, course.names.front());
  std::vector<std::int64_t> ids = ids_of(venue, course.names);
  if (course.names.empty()) {
    for (const Json& job : venue.own_queued_jobs()) ids.push_back(job.at("id"));
  }
  std::optional<BackgroundDispatcher> attendance;
  if (!ids.empty() && (course.run || venue.depends_on_us()))
    attendance.emplace(venue.target(), course.engine, dispatch::Dispatcher::Scope{.jobs = ids},
                       course.run && !session.json());
  return JobWatch(session, venue, signals, attendance ? &*attendance : nullptr).follow(ids, course.limit);
}

Json change_jobs(SchedulerConnection& venue, const std::string& method,
                 const std::vector<std::int64_t>& ids) {
  Json jobs = Json::array();
  for (const std::int64_t id : ids) jobs.push_back(venue.scheduler().call(method, {{"job", id}}));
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
        SchedulerConnection venue = SchedulerConnection::for_job(session, names->front());
        return print_changed(session, change_jobs(venue, "jobs." + verb, ids_of(venue, *names)));
      });
}

}  // namespace

void add_wait(Session& session) {
  const auto course = std::make_shared<Course>();
  const Command command = session.command("wait", "Wait for jobs to end; fails unless they succeed");
  command
      .argument("JOB", course->names, "A name or an ID; with none, all your queued jobs",
                Command::Need::optional)
      .flag("--run", course->run, "Also run them, and show their output")
      .option(
          "--timeout", "TIME", [course](const std::string& time) { course->limit = parse_duration(time); },
          "Give up after this long");
  declare_engine_options(command, course->engine);
  command.example("blomers wait film && mpv film.mp4").action([course, &session] {
    return wait_for_jobs(session, *course);
  });
}

void add_hold(Session& session) {
  add_change(session, "hold", "Start no more tasks of these jobs; those that run go on");
  add_change(session, "release", "Let held jobs go on");
}

void add_retry(Session& session) {
  const auto course = std::make_shared<Course>();
  const Command command =
      session.command("retry", "Resume failed or cancelled jobs, keeping what they have done");
  command.argument("JOB", course->names, "A name or an ID")
      .flag("--run", course->run, "Also run them and wait, as is done anyway with no scheduler");
  declare_engine_options(command, course->engine);
  command.example("blomers retry film").action([course, &session] {
    const BlockedSignals signals;
    SchedulerConnection venue = SchedulerConnection::for_job(session, course->names.front());
    const std::vector<std::int64_t> ids = ids_of(venue, course->names);
    if (!course->run && venue.alone() == nullptr)
      return print_changed(session, change_jobs(venue, "jobs.retry", ids));
    BackgroundDispatcher attendance(venue.target(), course->engine, {.jobs = ids}, !session.json());
    change_jobs(venue, "jobs.retry", ids);
    return JobWatch(session, venue, signals, &attendance).follow(ids);
  });
}

}  // namespace blomers::cli
