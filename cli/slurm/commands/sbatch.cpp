// sbatch: queues a batch script.
#include <fmt/format.h>

#include "cli/slurm/submit.hpp"
#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/commands.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/import/environment.hpp"
#include "planner/slurm/directives.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view sbatch_usage = R"([OPTION...] [SCRIPT [ARGUMENT...]]
  -J, --job-name=NAME     -t, --time=TIME          -c, --cpus-per-task=N   -n, --ntasks=N   -N, --nodes=N
      --mem=SIZE              --mem-per-cpu=SIZE   -G, --gpus=[TYPE:]N         --gres=gpu[:TYPE]:N
  -a, --array=1-9:2%3     -d, --dependency=afterok:ID                      -b, --begin=TIME -H, --hold
  -o, --output=PATTERN    -e, --error=PATTERN      -D, --chdir=FOLDER          --export=ALL|NONE|NAME[=VALUE],...
  -w, --nodelist=NODES    -x, --exclude=NODES          --exclusive             --signal=[B:]SIGNAL@SECONDS
      --wrap=COMMAND          --parsable           -W, --wait                  --test-only
Slurm's other options are accepted. Any that cannot be honoured is named in a warning.)";

std::string read_script_text(const std::string& file) {
  try {
    std::string bytes = read_file(file.empty() ? "-" : file, formats::max_script_size);
    // A script from Unix keeps every byte, even if it is not UTF-8.
    const std::string_view first_line = std::string_view(bytes).substr(0, bytes.find('\n'));
    if (first_line.starts_with("#!") && first_line.find('\r') == std::string_view::npos) return bytes;
    return decode_text(bytes, file);
  } catch (const InputError& error) {
    throw Error(fmt::format("Unable to open file {}: {}", printable(file), error.cause()));
  }
}

Script script_of(const Words& operands, Options& options) {
  if (options.has("wrap")) {
    if (!operands.empty()) throw Error("Script arguments not permitted with --wrap option");
    return {"#!/bin/sh\n# This script was created by sbatch --wrap.\n\n" + options.text("wrap") + '\n'};
  }
  Script script;
  if (!operands.empty())
    script = {.file = operands.front() == "-" ? "" : operands.front(),
              .arguments = {operands.begin() + 1, operands.end()}};
  script.text = read_script_text(script.file);
  if (trim(script.text).empty()) throw Error("Batch script is empty!");
  if (!script.text.starts_with("#!")) {
    throw Error(
        "This does not look like a batch script.  The first line must start with #! followed by the path to "
        "an "
        "interpreter.  For instance: #!/bin/sh");
  }
  return script;
}

int test_only(Invocation& call, model::Job job) {
  job.hold = false;
  const Json plan = call.queue().call(
      "plan.preview",
      {{"jobs", Json::array({formats::job_to_json(job)})}, {"time_limit", 0.1}, {"coarse", true}});
  const auto say = [&](const Json& work, const std::string& node) {
    const model::Task& task = job.tasks.front();
    fmt::print(stderr, "sbatch: Job 0 to start at {} using {} processors on nodes {} in partition {}\n",
               moment_text(system_clock().utc() + Seconds{work.value("start", 0.0)}), task.cores * task.nodes,
               printable(node), label_of(job, "partition", default_partition));
    return 0;
  };
  for (const Json& placement : plan.at("placements")) {
    if (placement.at("job") == job.name && !placement.contains("job_id"))
      return say(placement, placement.value("node", ""));
  }
  // Far back in a long queue, a job has a time but no node yet.
  for (const Json& planned : plan.at("jobs")) {
    if (planned.at("name") == job.name && !planned.contains("id") && planned.contains("end"))
      return say(planned, "(null)");
  }
  throw Error("allocation failure: Requested node configuration is not available");
}

}  // namespace

int sbatch(Invocation& call) {
  Options given = sbatch_options();
  const Words operands = given.parse(call.words(), Options::Operands::end_options);
  if (call.explain(given, sbatch_usage)) return 0;
  const Script script = script_of(operands, given);
  const bool is_wrapped = given.has("wrap");
  Options options =
      script_options(is_wrapped ? "" : script.text, script.file.empty() ? "standard input" : script.file,
                     foreign::portable_environment());
  options.add(given);
  if (is_wrapped && !options.has("job-name")) options.add("job-name", "wrap", {});
  const model::Job job = make_job(call, script, options);
  const bool parsable = options.has("parsable");
  const bool quiet = options.has("quiet");
  const bool waits = options.has("wait");
  std::ignore = options.has("verbose");
  if (options.has("test-only")) {
    call.warn(options.warnings());
    return test_only(call, job);
  }
  const model::JobId id = submit_job(call, job, options.warnings());
  if (parsable || !quiet) fmt::print("{}{}\n", parsable ? "" : "Submitted batch job ", id);
  if (std::fflush(stdout) != 0) throw_errno("cannot write the job's ID");
  return waits ? await_exit_status(call, id) : 0;
}

}  // namespace blomers::slurm
