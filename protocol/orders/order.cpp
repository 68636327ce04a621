#include "protocol/orders/order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "planner/model/chunks.hpp"
#include "planner/model/gpus.hpp"
#include "planner/model/variables/path_variables.hpp"
#include "protocol/orders/command_text.hpp"
#include "protocol/orders/slurm_attempt.hpp"

namespace blomers::orders {
namespace {

/// The last of a name counts.
std::string with_values(std::string_view path, const std::vector<model::Variable>& variables) {
  return model::with_variables(path, [&](std::string_view name) {
    const auto found = std::ranges::find(variables.rbegin(), variables.rend(), name, &model::Variable::name);
    return found != variables.rend() ? std::optional(found->value) : std::nullopt;
  });
}

/// In microseconds, from the name of the job's folder.
std::int64_t submission_time(std::string_view folder) {
  std::int64_t time = 0;
  folder.remove_prefix(folder.find('-') + 1);
  std::from_chars(folder.data(), folder.data() + folder.size(), time, 16);
  return time;
}

}  // namespace

std::string job_folder(std::int64_t job, Timestamp submitted) {
  return fmt::format("{}-{:x}", job, std::llround(unix_seconds(submitted) * 1e6));
}

bool is_job_folder(std::string_view name) {
  return name.find('-') != std::string_view::npos &&
         name.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

std::vector<std::string> environment_of(const Order& order) {
  std::vector<std::string> entries;
  entries.reserve(order.execution.environment.size());
  for (const auto& [name, value] : order.execution.environment)
    entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<model::Variable> sweep_values(const model::Task& task, std::string_view copy) {
  const std::optional<int> number = model::copy_named(task, copy);
  if (!number) return {};
  const std::vector<std::size_t> positions = model::sweep_positions(task, *number);
  std::vector<model::Variable> values(task.sweep.size());
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = {task.sweep[at].name, task.sweep[at].values[positions[at]]};
  return values;
}

std::string task_with_values(std::string_view task, const std::vector<model::Variable>& values) {
  constexpr std::size_t longest = 80;
  std::vector<std::string> shown;
  shown.reserve(values.size());
  for (const auto& [name, value] : values)
    shown.push_back(
        fmt::format("{}={}{}", name, utf8_prefix(value, longest), value.size() > longest ? "..." : ""));
  return printable(shown.empty() ? std::string(task) : fmt::format("{} ({})", task, fmt::join(shown, ", ")));
}

void fill_order(Order& order, const model::Job& job, const model::Task& task) {
  const int copy = model::copy_named(task, order.task).value_or(0);
  order.staged = !task.execution.reads.empty() || !task.execution.writes.empty();
  order.directory = job.directory;
  order.command = task.command;
  order.gpus = model::gpu_count(task);
  order.execution = task.execution;
  if (task.estimate_given) order.estimate = task.estimate;
  std::vector<model::Variable>& environment = order.execution.environment;
  environment.insert(environment.begin(), job.environment.variables().begin(),
                     job.environment.variables().end());
  order.complete_environment = job.environment.complete();
  const auto set = [&](const char* name, const auto& value) {
    environment.push_back({name, fmt::format("{}", value)});
  };
  set("BLOMERS_JOB", job.name);
  set("BLOMERS_TASK", task.name);
  set("BLOMERS_JOB_ID", job.id != 0 ? job.id : order.job);
  set("BLOMERS_INDEX", model::copy_index(task, copy));
  set("BLOMERS_CORES", order.cores);
  set("BLOMERS_NODE", order.nodes.front());
  set("BLOMERS_NODES", fmt::format("{}", fmt::join(order.nodes, " ")));
  set("BLOMERS_SUBMITTED", submission_time(order.folder));
  set("BLOMERS_FAILED", order.failed_tasks);
  set("BLOMERS_TRY", order.earlier_tries + 1);
  if (task.division) {
    const model::Chunks chunks(*task.division);
    set("BLOMERS_FIRST", chunks.first_unit_of(copy));
    set("BLOMERS_UNITS", chunks.size_of(copy));
  }
  order.sweep = sweep_values(task, order.task);
  environment.insert(environment.end(), order.sweep.begin(), order.sweep.end());
  for (model::File& file : order.execution.reads) file.path = with_values(file.path, environment);
  for (model::File& file : order.execution.writes) file.path = with_values(file.path, environment);
  expand_stream_patterns(order, job, task, model::copy_index(task, copy));
  add_slurm_attempt(order, job, task);
  wrap_command(order, job);
}

}  // namespace blomers::orders
