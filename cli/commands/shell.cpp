// blomers shell: an interactive terminal on planned cores.
#include <unistd.h>

#include <filesystem>

#include "cli/client/background_dispatcher.hpp"
#include "cli/client/batch/interactive.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/environment_options.hpp"
#include "cli/options/job_fields.hpp"
#include "core/json.hpp"
#include "planner/formats/commands.hpp"
#include "planner/formats/jobs.hpp"

namespace blomers::cli {
namespace {

struct ShellOptions {
  std::vector<std::string> words;
  JobFields fields;
  EnvironmentOptions environment;
  dispatch::EngineSettings engine;
};

ExitStatus open_shell(Session& session, const ShellOptions& options) {
  Json task{{"name", "shell"},
            {"command", options.words.empty() ? R"(exec "${SHELL:-/bin/sh}")"
                                              : formats::program_command(options.words)}};
  task.merge_patch(options.fields.of_tasks());
  if (!task.contains("estimate")) task["estimate"] = task.value("time-limit", "1h");
  Json job{{"name", "shell"}, {"tasks", Json::array({task})}};
  job.merge_patch(options.fields.of_job(system_clock().utc()));
  options.environment.apply(job, true);
  try {
    job = formats::job_to_json(
        formats::read_jobs(dump_json(job), "command line", system_clock().utc()).front());
  } catch (const InputError& error) {
    throw InputError(error.cause());
  }
  const bool terminal = ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0;
  return run_interactive(session,
                         {{"jobs", Json::array({job})}, {"directory", std::filesystem::current_path()}},
                         options.engine, terminal)
      .status;
}

}  // namespace

void add_shell(Session& session) {
  const auto options = std::make_shared<ShellOptions>();
  const Command command =
      session.command("shell", "Open a terminal on planned cores; after --, with another program");
  command.trailing_words(options->words);
  options->fields.declare_job_options(command);
  options->fields.declare_task_options(command);
  options->environment.declare(command);
  declare_engine_options(command, options->engine);
  command.example("blomers shell --cores 8 --memory 16GiB --time-limit 2h")
      .example("blomers shell --gpus 1 -- python3")
      .action([options, &session] { return open_shell(session, *options); });
}

}  // namespace blomers::cli
