// Writes a job in the JSON job format, leaving out what is at its default.
#include <fmt/core.h>

#include "core/json.hpp"
#include "planner/formats/fields.hpp"
#include "planner/formats/job_options.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/task_reader.hpp"

namespace blomers::formats {
namespace {

std::string exact_text(Seconds span) {
  return fmt::format("{}s", span.count());
}

std::string exact_text(Bytes size) {
  return fmt::format("{}B", size.count);
}

Json requirement_json(const model::Requirement& requirement) {
  using Kind = model::Requirement::Kind;
  const bool listed = requirement.kind == Kind::site || requirement.kind == Kind::node;
  Json json;
  json[requirement_names.at(static_cast<std::size_t>(requirement.kind))] =
      listed ? Json(requirement.names) : Json(requirement.names.front());
  if (!requirement.versions.empty()) json["version"] = requirement.versions;
  if (requirement.kind == Kind::resource) json["amount"] = requirement.amount;
  if (requirement.gpu.memory.count > 0) json["gpu-memory"] = exact_text(requirement.gpu.memory);
  if (!requirement.gpu.models.empty()) json["gpu-model"] = requirement.gpu.models;
  if (requirement.gpu.shared) json["gpu-shared"] = true;
  return json;
}

Json division_json(const model::Division& division) {
  Json json;
  json["units"] = division.units;
  json["rule"] = chunk_rule_names.at(static_cast<std::size_t>(division.rule));
  if (division.chunk > 0) json["chunk"] = division.chunk;
  if (division.workers > 0) json["workers"] = division.workers;
  if (division.overhead.count() > 0) json["overhead"] = exact_text(division.overhead);
  return json;
}

void add_files(Json& task, const char* key, const std::vector<model::File>& files) {
  for (const model::File& file : files)
    task[key].push_back({{"file", file.path}, {"size", exact_text(file.size)}});
}

void add_execution(Json& task, const model::Execution& execution) {
  const model::Execution usual;
  if (execution.time_limit) task["time-limit"] = exact_text(*execution.time_limit);
  if (execution.memory_limit) task["memory-limit"] = exact_text(*execution.memory_limit);
  if (execution.output_limit) task["output-limit"] = exact_text(*execution.output_limit);
  if (execution.retries != usual.retries) task["retries"] = execution.retries;
  if (execution.backoff != usual.backoff) task["backoff"] = exact_text(execution.backoff);
  if (execution.memory_growth != usual.memory_growth) task["memory-growth"] = execution.memory_growth;
  if (execution.no_retry_exit) task["no-retry-exit"] = *execution.no_retry_exit;
  if (execution.restartable) task["restartable"] = true;
  if (execution.speculative) task["speculative"] = true;
  if (execution.may_fail) task["may-fail"] = true;
  if (execution.signal != usual.signal) task["signal"] = execution.signal;
  if (execution.grace != usual.grace) task["grace"] = exact_text(execution.grace);
  if (!execution.directory.empty()) task["directory"] = execution.directory;
  if (!execution.pre.empty()) task["pre"] = execution.pre;
  if (!execution.post.empty()) task["post"] = execution.post;
  if (!execution.script.empty()) task["script"] = execution.script;
  if (!execution.shell.empty()) task["shell"] = execution.shell;
  if (!execution.input.empty()) task["stdin"] = execution.input;
  if (!execution.output.empty()) task["stdout"] = execution.output;
  if (!execution.errors.empty()) task["stderr"] = execution.errors;
  if (execution.append) task["append"] = true;
  for (const model::Variable& variable : execution.environment)
    task["env"].push_back({{"name", variable.name}, {"value", variable.value}});
  add_files(task, "reads", execution.reads);
  add_files(task, "writes", execution.writes);
}

Json task_json(const model::Task& task) {
  Json json;
  json["name"] = task.name;
  if (task.estimate_given) json["estimate"] = exact_text(task.estimate);
  json["cores"] =
      task.max_cores > task.cores ? Json(fmt::format("{}-{}", task.cores, task.max_cores)) : Json(task.cores);
  if (task.count && task.sweep.empty() && task.indices.empty()) json["count"] = *task.count;
  if (!task.indices.empty()) json["indices"] = format_indices(task.indices);
  if (task.division) json["divide"] = division_json(*task.division);
  if (task.max_running > 0) json["max-running"] = task.max_running;
  if (!task.category.empty()) json["category"] = task.category;
  if (task.nodes != 1) json["nodes"] = task.nodes;
  if (task.serial > 0) json["serial"] = task.serial;
  if (task.memory.count > 0) json["memory"] = exact_text(task.memory);
  if (task.disk.count > 0) json["disk"] = exact_text(task.disk);
  if (task.output.count > 0 || !task.execution.writes.empty()) json["output"] = exact_text(task.output);
  if (!task.command.empty()) json["command"] = task.command;
  add_execution(json, task.execution);
  for (const model::Parameter& parameter : task.sweep) {
    json["sweep"].push_back({{"name", parameter.name}, {"values", parameter.values}});
    if (parameter.zipped) json["sweep"].back()["zip"] = true;
  }
  for (const model::Requirement& need : task.needs) json["needs"].push_back(requirement_json(need));
  for (const model::Requirement& wish : task.prefers) json["prefers"].push_back(requirement_json(wish));
  for (const model::Dependency& dependency : task.after) {
    json[condition_names.at(static_cast<std::size_t>(dependency.on))].push_back(dependency.task);
    if (dependency.data)
      json["inputs"].push_back({{"from", dependency.task}, {"size", exact_text(*dependency.data)}});
  }
  return json;
}

}  // namespace

Json job_to_json(const model::Job& job) {
  Json json;
  json["version"] = format_version;
  json["name"] = job.name;
  if (!job.user.empty()) json["user"] = job.user;
  if (!job.directory.empty()) json["directory"] = job.directory;
  if (job.priority != 0) json["priority"] = job.priority;
  if (job.service_class != model::ServiceClass::standard)
    json["class"] = class_names.at(static_cast<std::size_t>(job.service_class));
  if (job.max_running > 0) json["max-running"] = job.max_running;
  if (job.stay) json["stay"] = true;
  if (job.start) json["start"] = format_timestamp(*job.start);
  if (job.deadline) json["deadline"] = format_timestamp(*job.deadline);
  for (const auto& [name, value] : job.labels) json["labels"].push_back({{"name", name}, {"value", value}});
  write_job_options(job, json);
  Json& tasks = json["tasks"] = Json::array();
  for (const model::Task& task : job.tasks) tasks.push_back(task_json(task));
  return json;
}

model::Job job_from_json(const Json& json) {
  std::vector<model::Job> jobs = read_jobs(dump_json(json), "stored job", Timestamp{});
  if (jobs.size() != 1) throw InputError("one job was expected, not several");
  return std::move(jobs.front());
}

}  // namespace blomers::formats
