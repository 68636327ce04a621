// What a process of a submit description needs of a node, and its limits.
#include <fmt/core.h>

#include <cmath>

#include "core/text.hpp"
#include "planner/import/htcondor/submit.hpp"
#include "planner/import/htcondor/submit_command.hpp"
#include "planner/import/workflow/workflow.hpp"

namespace blomers::foreign {
namespace {

/// "2", or with a `unit` "1.5 GB". All of HTCondor's units are powers of 1024.
std::optional<double> condor_quantity(std::string_view text, double unit) {
  const std::size_t digits = std::min(text.size(), text.find_first_not_of("0123456789."));
  const auto number = parse_number<double>(text.substr(0, digits));
  const std::string suffix = to_lower(trim(text.substr(digits)));
  if (!number) return std::nullopt;
  if (suffix.empty()) return *number * unit;
  const std::size_t power = std::string_view("bkmgtp").find(suffix[0]);
  const std::string tail = suffix.substr(1);
  if (unit == 1 || power == std::string_view::npos || (!tail.empty() && tail != "b" && tail != "ib"))
    return std::nullopt;
  return std::ldexp(*number, 10 * static_cast<int>(power));
}

}  // namespace

Batch describe_batch(Macros& macros, const Location& queued, Notes& notes) {
  const auto amount = [&](std::string_view name, double most, double unit = 1) -> std::optional<double> {
    const std::string text = macros.take(name);
    if (text.empty()) return std::nullopt;
    const std::optional<double> number = condor_quantity(text, unit);
    if (!number) notes.ignore(macros.where(name), fmt::format("{} = {}", name, text));
    if (number > most)
      throw InputError(macros.where(name), fmt::format("{}: {} is too large", name, in_quotes(text)));
    return number;
  };
  Batch batch;
  model::Task& task = batch.task;
  write_command(task, macros, queued, notes);
  task.cores = whole_count(amount("request_cpus", most_cores).value_or(1));
  task.nodes = whole_count(amount("machine_count", most_nodes).value_or(1));
  task.memory = whole_bytes(amount("request_memory", most_bytes, 0x1p20).value_or(0));
  task.disk = whole_bytes(amount("request_disk", most_bytes, 0x1p10).value_or(0));
  if (const double gpus = amount("request_gpus", most_cores).value_or(0); gpus > 0)
    task.needs.push_back(
        {.kind = model::Requirement::Kind::resource, .names = {"gpu"}, .amount = whole_count(gpus)});
  if (task.nodes > 1)
    notes.add(macros.where("machine_count"),
              "machine_count holds the nodes, but the program starts only on the first");
  task.execution.retries = static_cast<int>(amount("max_retries", most_retries).value_or(0));
  for (const char* name : {"+MaxRuntime", "allowed_job_duration", "allowed_execute_duration"}) {
    if (const auto limit = amount(name, most_seconds))
      batch.estimate = task.execution.time_limit = Seconds{*limit};
  }
  batch.priority = parse_number<double>(macros.take("priority")).value_or(0);
  if (!equals_ignoring_case(macros.take("notification"), "never") && !macros.take("notification").empty())
    notes.ignore(macros.where("notification"), "notification");
  return batch;
}

}  // namespace blomers::foreign
