// blomers run: submits jobs, dispatches them and waits.
#include <fmt/core.h>

#include "cli/client/detached_process.hpp"
#include "cli/client/job_watch.hpp"
#include "cli/client/run_claim.hpp"
#include "cli/client/submission.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/job_input.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

struct RunOptions {
  JobInput input;
  dispatch::EngineSettings engine;
  bool quiet = false;
  bool detach = false;
};

/// For the parent of a detached run. "follow" means the first job on a command line.
Json detached_result(const SchedulerConnection& connection, const Json& jobs, bool stuck) {
  return {{"jobs", jobs}, {"follow", connection.id_argument(jobs.front().at("id"))}, {"stuck", stuck}};
}

ExitStatus report_detached(const Session& session, Json result) {
  const std::string job = result.at("follow");
  const bool stuck = result.at("stuck");
  result.erase("stuck");
  if (!session.print_if_json(result)) fmt::print("{}", job_table(result.at("jobs")));
  if (stuck) return ExitStatus::incomplete_plan;
  fmt::print(
      stderr,
      R"(blomers: detached as process {1}; follow it with "blomers logs -f {0}" or "blomers wait {0}", )"
      R"(and end it with "blomers cancel {0}"{2})",
      job, dump_json(result.at("pid")), '\n');
  return ExitStatus::done;
}

/// `detach` is empty for a run in the foreground.
ExitStatus submit_and_follow(Session& session, const RunOptions& options, const Json& params,
                             const Detach& detach) {
  const BlockedSignals signals;
  RunClaim claim(session, params);
  SchedulerConnection& connection = claim.connection();
  if (claim.resumes())
    fmt::print(stderr, "blomers: these jobs are in the queue already, so they go on from where they are\n");

  // It comes first, so that a dispatcher in the background does not take the jobs.
  BackgroundDispatcher dispatcher(connection.target(), options.engine, {.key = claim.key()},
                                  !options.quiet && !session.json() && !detach);
  const Json accepted = claim.submit(params);
  std::vector<std::int64_t> ids;
  std::vector<std::string> names;
  for (const Json& job : accepted.at("jobs")) {
    ids.push_back(job.at("id"));
    names.push_back(job.at("name"));
  }
  if (connection.private_scheduler() != nullptr) connection.private_scheduler()->note_jobs(names);
  connection.scheduler().call("schedule.status", {{"wait", true}}, Seconds{600});
  JobWatch watch(session, connection, signals, &dispatcher);
  if (detach)
    watch.on_first_check(
        [&](const Json& jobs, bool stuck) { detach(detached_result(connection, jobs, stuck)); });
  return watch.follow(ids);
}

ExitStatus run_jobs(Session& session, const RunOptions& options) {
  using enum dispatch::EngineKind;
  const bool runs_here =
      options.engine.kind == local || (options.engine.kind == automatic && !session.has_scheduler());
  const Json params = options.input.submission(session, runs_here);
  if (!options.detach) return submit_and_follow(session, options, params, {});
  return run_detached(
      [&](const Detach& detach) { return submit_and_follow(session, options, params, detach); },
      [&](const Json& result) { return report_detached(session, result); });
}

}  // namespace

void add_run(Session& session) {
  const auto options = std::make_shared<RunOptions>();
  const Command command =
      session.command("run", "Submit jobs, run them and wait; with no scheduler, on this machine");
  options->input.declare(command);
  command.flag("-q,--quiet", options->quiet, "Do not show the tasks' output")
      .flag("--detach", options->detach, "Return once the jobs are queued, and run them in the background");
  declare_engine_options(command, options->engine);
  command.example("blomers run -- python3 train.py --epochs 10")
      .example("blomers run --csv runs.csv -o 'logs/%a.out' -- ./fit --rate {rate}")
      .example("blomers run commands.txt")
      .example("blomers run examples/sweep.xml")
      .example("blomers run --detach examples/sweep.xml")
      .example(R"(blomers run --files F='*.log' --range N=1..9 -c 'gzip -"$N" <"$F" | wc -c')")
      .action([options, &session] { return run_jobs(session, *options); });
}

}  // namespace blomers::cli
