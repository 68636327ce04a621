#include "protocol/orders/slurm_attempt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/model/gpus.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::orders {
namespace {

/// Shell text that starts the timer of --signal. The supervisor ends it with the task.
std::string end_signal_timer(const std::string& option, Seconds time_limit) {
  slurm::EndSignal wanted;
  try {
    wanted = slurm::parse_end_signal(option);
  } catch (const InputError&) {
    return "";  // sbatch has checked it, so the label is another program's
  }
  const double delay = wanted.delay(time_limit).count();
  if (wanted.batch_shell)
    return fmt::format("( (sleep {:.0f}; kill -{} $$) >/dev/null 2>&1 & )\n", delay, wanted.number);
  return fmt::format("export {}={}@$(($(date +%s) + {:.0f}))\n", slurm::step_signal_variable, wanted.number,
                     delay);
}

std::string slurm_prologue(const model::Job& job, const model::Task& task) {
  std::string text = "export SLURM_TASK_PID=$$ TMPDIR=\"${TMPDIR:-/tmp}\"\n";
  if (model::gpu_count(task) > 0) text += "export SLURM_JOB_GPUS=\"$BLOMERS_GPUS\"\n";
  const std::string option = slurm::label_of(job, "signal");
  if (!option.empty() && task.execution.time_limit)
    text += end_signal_timer(option, *task.execution.time_limit);
  return text;
}

}  // namespace

void add_slurm_attempt(Order& order, const model::Job& job, const model::Task& task) {
  if (!slurm::is_batch_job(job)) return;
  const auto set = [&order](std::string_view names, const auto& value) {
    for (const std::string_view name : split(names))
      order.execution.environment.push_back({std::string(name), fmt::format("{}", value)});
  };
  slurm::PatternValues values{.id = order.job,
                              .array_id = order.job,
                              .name = job.name,
                              .user = job.user,
                              .node = order.nodes.front()};
  if (task.count) {
    const int position = model::copy_named(task, order.task).value_or(0);
    values.id = slurm::element_id(order.job, position, *task.count);
    values.index = model::copy_index(task, position);
    set("SLURM_ARRAY_JOB_ID", order.job);
    set("SLURM_ARRAY_TASK_ID", *values.index);
    set("SLURM_ARRAY_TASK_COUNT", *task.count);
    set("SLURM_ARRAY_TASK_MIN", model::copy_index(task, 0));
    set("SLURM_ARRAY_TASK_MAX", model::copy_index(task, *task.count - 1));
    set("SLURM_ARRAY_TASK_STEP", slurm::array_step(task.indices));
  }
  const int nodes = static_cast<int>(order.nodes.size());
  const int tasks = std::max(nodes, parse_number<int>(slurm::label_of(job, "ntasks")).value_or(1));
  set(slurm::allocation_variable, slurm::allocation_tag(order.folder, values.index));
  set("SLURM_JOB_ID SLURM_JOBID", values.id);
  set("SLURM_JOB_NAME", job.name);
  set("SLURM_JOB_USER", job.user);
  set("SLURM_JOB_PARTITION", slurm::label_of(job, "partition", slurm::default_partition));
  set("SLURM_CLUSTER_NAME", slurm::cluster_name);
  set("SLURM_JOB_NODELIST SLURM_NODELIST", slurm::compress_hosts(order.nodes));
  set("SLURM_JOB_NUM_NODES SLURM_NNODES", nodes);
  set("SLURMD_NODENAME SLURM_TOPOLOGY_ADDR HOSTNAME", order.nodes.front());
  set("SLURM_TOPOLOGY_ADDR_PATTERN", "node");
  set("SLURM_NODE_ALIASES", "(null)");
  set("SLURM_CPUS_ON_NODE", order.cores);
  set("SLURM_JOB_CPUS_PER_NODE", slurm::compress_counts(std::vector<int>(nodes, order.cores)));
  set("SLURM_TASKS_PER_NODE", slurm::compress_counts(slurm::spread_tasks(tasks, nodes)));
  set("SLURM_PROCID SLURM_LOCALID SLURM_NODEID SLURM_GTIDS SLURM_PRIO_PROCESS", 0);
  set("ENVIRONMENT", "BATCH");
  if (order.earlier_tries > 0) set("SLURM_RESTART_COUNT", order.earlier_tries);
  if (const int gpus = model::gpu_count(task); gpus > 0) set("SLURM_GPUS_ON_NODE", gpus);

  // A file that the task names itself, as with "blomers submit --output", comes first.
  const auto stream = [&](std::string& path, const std::string& pattern) {
    if (path.empty()) path = slurm::expand_pattern(pattern, values);
  };
  stream(order.execution.input, slurm::label_of(job, "input"));
  stream(order.execution.output, slurm::label_of(job, "output"));
  stream(order.execution.errors, slurm::label_of(job, "error"));
  if (order.execution.errors.empty()) order.execution.errors = order.execution.output;
  order.command.insert(0, slurm_prologue(job, task));
}

}  // namespace blomers::orders
