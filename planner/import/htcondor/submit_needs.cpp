// What a process of a submit description needs of a node, and its limits.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "planner/import/htcondor/submit.hpp"
#include "planner/import/htcondor/submit_command.hpp"
#include "planner/import/workflow/workflow.hpp"
#include "planner/model/gpus.hpp"

namespace blomers::foreign {
namespace {

/// These commands concern HTCondor's own records and bookkeeping, or ask for what we do anyway.
constexpr std::string_view commands_without_effect =
    "log log_xml dagman_log submit_event_notes ulog_execute_attrs job_ad_information_attrs batch_name "
    "jobbatchname +jobbatchname description max_idle copy_to_spool job_lease_duration skip_filechecks "
    "stream_input stream_output stream_error";

std::optional<double> amount_up_to(double most, Macros& macros, std::string_view command,
                                   std::string_view consequence, double unit = 1) {
  const std::optional<double> units = macros.amount(command, consequence, unit);
  if (!units) return std::nullopt;
  if (*units * unit > most) {
    throw InputError(macros.where(command),
                     fmt::format("{}: {} is too large", command, in_quotes(macros.take(command))));
  }
  return std::ceil(*units) * unit;
}

void read_requests(model::Task& task, Macros& macros, Notes& notes) {
  const auto count = [&](std::string_view command, int most, std::string_view consequence) {
    return static_cast<int>(amount_up_to(most, macros, command, consequence).value_or(0));
  };
  const auto size = [&](std::string_view command, double unit, std::string_view consequence) {
    return whole_bytes(amount_up_to(most_bytes, macros, command, consequence, unit).value_or(0));
  };
  task.cores = whole_count(count("request_cpus", most_cores, "it gets one core"));
  task.nodes = whole_count(count("machine_count", most_nodes, "it gets one node"));
  task.memory = size("request_memory", memory_unit, "no memory is set aside for it");
  task.disk = size("request_disk", disk_unit, "no disk is set aside for it");
  if (const int gpus = count("request_gpus", most_cores, "it gets no GPU"); gpus > 0)
    model::ask_for_gpus(task, gpus, {size("gpus_minimum_memory", memory_unit, "any GPU will do")});
  if (task.nodes > 1)
    notes.add(macros.where("machine_count"),
              "machine_count holds the nodes, but the program starts only on the first");
  task.execution.retries = count("max_retries", most_retries, "it is not retried");
  task.max_running = static_cast<int>(
      std::min<double>(macros.amount("max_materialize", "there is no limit").value_or(0), model::max_tasks));
}

void read_retry_until(model::Task& task, Macros& macros, Notes& notes) {
  constexpr int usual_retries = 2;
  const std::string text = macros.take("retry_until");
  if (text.empty()) return;
  if (macros.take("max_retries").empty()) task.execution.retries = usual_retries;
  if (const std::optional<std::uint8_t> status = parse_number<std::uint8_t>(text)) {
    task.execution.no_retry_exit = *status;
  } else {
    notes.ignore(macros.where("retry_until"), "an expression in retry_until");
  }
}

void read_getenv(Macros& macros, CondorFiles& files) {
  const std::string text = to_lower(macros.take("getenv"));
  if (text.empty() || text == "false" || text == "no" || text == "0") return;
  files.export_variables(text == "true" || text == "yes" || text == "1" ? "*" : text);
}

}  // namespace

Batch describe_batch(Macros& macros, const Location& queued, CondorFiles& files) {
  Notes& notes = files.notes();
  Batch batch;
  model::Task& task = batch.task;
  write_command(task, macros, queued, notes);
  read_requests(task, macros, notes);
  read_retry_until(task, macros, notes);
  read_getenv(macros, files);
  for (const char* name : {"+MaxRuntime", "allowed_job_duration", "allowed_execute_duration"}) {
    if (const auto limit = amount_up_to(most_seconds, macros, name, "it has no time limit"))
      batch.estimate = task.execution.time_limit = Seconds{*limit};
  }
  batch.priority = parse_number<double>(macros.take("priority")).value_or(0);
  if (!equals_ignoring_case(macros.take("notification"), "never") && !macros.take("notification").empty())
    notes.ignore(macros.where("notification"), "notification");
  for (const std::string_view command : split(commands_without_effect)) macros.take(command);
  return batch;
}

}  // namespace blomers::foreign
