// blomers run: submits jobs, dispatches them and waits.
#include <fmt/core.h>

#include "cli/client/job_watch.hpp"
#include "cli/client/submission.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/one_line_job.hpp"
#include "core/json.hpp"
#include "core/system.hpp"
#include "core/text.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::cli {
namespace {

struct RunOptions {
  std::string file;
  OneLineJob line;
  dispatch::EngineSettings engine;
  bool quiet = false;
};

/// The key of the same submission, if a run of it was cut short and its jobs are still queued.
std::optional<std::string> unfinished_key(SchedulerConnection& connection, const std::string& digest) {
  for (const Json& job : connection.own_queued_jobs()) {
    if (!job.contains("attended")) continue;
    if (std::string key = connection.job(job.at("id")).value("key", ""); key.starts_with(digest)) return key;
  }
  return std::nullopt;
}

ExitStatus run_jobs(Session& session, const RunOptions& options) {
  if (options.file.empty() ? !options.line.has_command() : options.line.has_options())
    throw InputError("give either a job file, or a command with -c and its options");
  Json params = options.file.empty() ? options.line.submission() : submission_of(options.file);
  const std::string digest = tls::sha256(dump_json(params)).substr(0, 16);

  const BlockedSignals signals;
  SchedulerConnection connection = SchedulerConnection::for_submission(session, digest);
  const std::optional<std::string> earlier = unfinished_key(connection, digest);
  if (earlier)
    fmt::print(stderr, "blomers: these jobs are in the queue already, so they go on from where they are\n");
  const std::string key = earlier.value_or(digest + '-' + random_token(8));
  params["key"] = key;

  // It comes first, so that a dispatcher in the background does not take the jobs.
  BackgroundDispatcher dispatcher(connection.target(), options.engine, {.key = key},
                                  !options.quiet && !session.json());
  const Json accepted = submit_once(connection.scheduler(), std::move(params));
  std::vector<std::int64_t> ids;
  std::vector<std::string> names;
  for (const Json& job : accepted.at("jobs")) {
    ids.push_back(job.at("id"));
    names.push_back(job.at("name"));
  }
  if (connection.private_scheduler() != nullptr) connection.private_scheduler()->note_jobs(names);
  connection.scheduler().call("schedule.status", {{"wait", true}}, Seconds{600});
  return JobWatch(session, connection, signals, &dispatcher).follow(ids);
}

}  // namespace

void add_run(Session& session) {
  const auto options = std::make_shared<RunOptions>();
  const Command command =
      session.command("run", "Submit jobs, run them and wait; with no scheduler, on this machine");
  command.argument("FILE", options->file, "A job file; - for standard input", Command::Need::optional)
      .flag("-q,--quiet", options->quiet, "Do not show the tasks' output");
  options->line.declare_options(command);
  declare_engine_options(command, options->engine);
  command.example("blomers run examples/sweep.xml")
      .example(R"(blomers run --files F='*.log' --range N=1..9 -c 'gzip -"$N" <"$F" | wc -c')")
      .action([options, &session] { return run_jobs(session, *options); });
}

}  // namespace blomers::cli
