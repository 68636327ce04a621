// blomers modify: changes the terms of queued jobs.
#include <fmt/core.h>

#include "cli/client/scheduler_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/job_fields.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

struct ModifyOptions {
  std::vector<std::string> names;
  std::string task;
  JobFields fields;
};

ExitStatus modify_jobs(Session& session, const ModifyOptions& options) {
  Json params{{"set", options.fields.of_job(system_clock().utc())}, {"set_tasks", options.fields.of_tasks()}};
  if (params["set"].empty() && params["set_tasks"].empty())
    throw InputError(R"(give something to change, such as --priority; see "blomers modify --help")");
  if (!options.task.empty()) params["task"] = options.task;
  SchedulerConnection connection = SchedulerConnection::for_job(session, options.names.front());
  Json jobs = Json::array();
  for (const std::int64_t id : connection.ids_of(options.names)) {
    params["job"] = id;
    jobs.push_back(connection.call("jobs.modify", params));
  }
  if (!session.print_if_json({{"jobs", jobs}})) fmt::print("{}", job_table(jobs));
  const auto is_running = [](const Json& job) { return job.value("running", 0) > 0; };
  if (!params["set_tasks"].empty() && std::ranges::any_of(jobs, is_running))
    fmt::print(stderr, "blomers: the tasks that are running keep their old requests and limits\n");
  return ExitStatus::done;
}

}  // namespace

void add_modify(Session& session) {
  const auto options = std::make_shared<ModifyOptions>();
  const Command command = session.command("modify", "Change queued jobs; the value none removes a field");
  command.argument("JOB", options->names, "A name or an ID")
      .option("--task", "NAME", options->task, "Change only this task's requests and limits");
  options->fields.declare_job_options(command);
  options->fields.declare_task_options(command);
  command.example("blomers modify film --priority 10 --deadline 08:00")
      .example("blomers modify film --task render --memory 8GiB --time-limit none")
      .action([options, &session] { return modify_jobs(session, *options); });
}

}  // namespace blomers::cli
