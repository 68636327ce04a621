// blomers explain: why a job waits, is late or fits nowhere, on the scheduler or in a file.
#include <fmt/core.h>

#include <memory>

#include "cli/client/error_excerpts.hpp"
#include "cli/client/scheduler_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/plan_search.hpp"
#include "core/json.hpp"
#include "planner/explain/explanation.hpp"

namespace blomers::cli {
namespace {

struct ExplainOptions {
  std::string job;
  std::string task;
  std::string file;
  std::string ssh_config;
  SearchOptions search;
};

Json explain_from_files(const ExplainOptions& options) {
  if (options.file.empty() || options.search.pool_file.empty()) {
    throw InputError("--file and --pool go together; with neither, the scheduler is asked");
  }
  std::optional<Instant> deadline;
  if (const auto limit = options.search.limit()) deadline = system_clock().monotonic() + *limit;
  const LocalProblem local = read_local_problem(options.file, "jobs", options.search);
  const auto explain_in = [&](const model::PlanRecord& plan) {
    return explain::explain_job(local.jobs, local.pool, plan, {.name = options.job}, options.task);
  };
  explain_in(local.named.outline);  // refuses a wrong name before the search is waited for
  return explain::to_json(explain_in(search_plan(local.named, options.search, deadline)));
}

Json explain_from_scheduler(const ExplainOptions& options, Session& session) {
  SchedulerConnection connection = SchedulerConnection::for_job_or_default(session, options.job);
  const Json id = connection.job(options.job).at("id");
  Json params{{"job", id}};
  if (!options.task.empty()) params["task"] = options.task;
  Json explanation = connection.call("jobs.explain", params);
  add_error_excerpts(explanation, connection, id, options.ssh_config);
  return explanation;
}

}  // namespace

void add_explain(Session& session) {
  const auto options = std::make_shared<ExplainOptions>();
  const Command command =
      session.command("explain", "Say why a job waits, is late, fits nowhere or failed, and what would help");
  command.argument("JOB", options->job, "A name or an ID")
      .argument("TASK", options->task, "One of its tasks, to learn why it runs where and when it does",
                Command::Need::optional)
      .option("--file", "FILE", options->file, "With --pool: plan this job file here, and ask no scheduler")
      .option("--ssh-config", "FILE", options->ssh_config,
              "The ssh configuration for reading errors that are still on their node");
  options->search.declare(command);
  command.example("blomers explain film")
      .example("blomers explain film encode --file examples/film.xml --pool examples/pool.xml")
      .action([options, &session] {
        const bool from_files = !options->file.empty() || !options->search.pool_file.empty();
        const Json result =
            from_files ? explain_from_files(*options) : explain_from_scheduler(*options, session);
        if (!session.print_if_json(result))
          fmt::print("{}", explain::to_text(explain::explanation_from_json(result)));
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
