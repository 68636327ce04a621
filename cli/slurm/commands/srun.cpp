// srun: within a job, runs a step of it. Elsewhere, queues a job for that step, and joins our streams to it.
#include <unistd.h>

#include <algorithm>

#include "cli/client/batch/interactive.hpp"
#include "cli/slurm/step.hpp"
#include "cli/slurm/submit.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/slurm/identity.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view srun_usage = R"([OPTION...] PROGRAM [ARGUMENT...]
  -n, --ntasks=N       -N, --nodes=N       -c, --cpus-per-task=N   --ntasks-per-node=N   -w, --nodelist=NODES
  -o, --output=PATTERN -e, --error=PATTERN -i, --input=MODE        -l, --label           -K, --kill-on-bad-exit
  -t, --time=TIME      -D, --chdir=FOLDER      --export=LIST       --overlap             --pty
Outside a job it also takes sbatch's options, and waits for room.)";

/// The words for the srun that runs within the new job.
Words step_arguments(const Options& options, const Words& command) {
  Words words;
  for (const std::string_view list : {step_options, std::string_view("cpus-per-task open-mode multi-prog")}) {
    for (const std::string_view name : split(list)) {
      if (const Options::Given* const given = options.find(name))
        words.push_back("--" + given->name + (given->value.empty() ? "" : "=") + given->value);
    }
  }
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

int run_as_job(Invocation& call, Options& options, const Words& command) {
  if (options.has("jobid")) throw InputError("--jobid is not supported outside that job");
  if (!options.has("job-name"))
    options.add("job-name", std::filesystem::path(command.front()).filename(), {});
  model::Job job =
      make_job(call, {"#!/bin/sh\nexec srun \"$@\"\n", "", step_arguments(options, command)}, options);
  for (const char* const stream : {"slurm.input", "slurm.output", "slurm.error"}) job.labels.erase(stream);
  std::ignore = options.has("disable-status quit-on-interrupt verbose");
  if (!options.has("quiet")) call.warn(options.warnings());
  const bool terminal = options.has("pty") && ::isatty(STDIN_FILENO) != 0;
  try {
    const cli::InteractiveResult result = cli::run_interactive(
        call.session(), {{"jobs", Json::array({formats::job_to_json(job)})}}, {}, terminal);
    return result.status == ExitStatus::done ? 0 : std::max(1, result.exit.value_or(1));
  } catch (const InputError& error) {
    throw Error(std::string("Unable to allocate resources: ") + error.what());
  }
}

}  // namespace

int srun(Invocation& call) {
  Options options = srun_options();
  const Words command = options.parse(call.words(), Options::Operands::end_options);
  if (call.explain(options, srun_usage)) return 0;
  if (command.empty()) throw Error("No command given to execute.");
  const bool is_in_job = !variable(allocation_variable).empty() && !variable("SLURM_JOB_ID").empty();
  return is_in_job ? run_step(call, options, command) : run_as_job(call, options, command);
}

}  // namespace blomers::slurm
