// Writes a job in the JSON job format, leaving out what is at its default.
#include <fmt/core.h>

#include "core/json.hpp"
#include "scheduler/formats/fields.hpp"
#include "scheduler/formats/jobs.hpp"
#include "scheduler/formats/task_reader.hpp"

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

Json task_json(const model::Task& task) {
  Json json;
  json["name"] = task.name;
  json["estimate"] = exact_text(task.estimate);
  json["cores"] =
      task.max_cores > task.cores ? Json(fmt::format("{}-{}", task.cores, task.max_cores)) : Json(task.cores);
  if (task.count) json["count"] = *task.count;
  if (task.division) json["divide"] = division_json(*task.division);
  if (task.nodes != 1) json["nodes"] = task.nodes;
  if (task.serial > 0) json["serial"] = task.serial;
  if (task.memory.count > 0) json["memory"] = exact_text(task.memory);
  if (task.disk.count > 0) json["disk"] = exact_text(task.disk);
  if (task.output.count > 0) json["output"] = exact_text(task.output);
  if (!task.command.empty()) json["command"] = task.command;
  for (const model::Requirement& need : task.needs) json["needs"].push_back(requirement_json(need));
  for (const model::Requirement& wish : task.prefers) json["prefers"].push_back(requirement_json(wish));
  for (const model::Dependency& dependency : task.after) {
    json["after"].push_back(dependency.task);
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
  if (job.priority != 0) json["priority"] = job.priority;
  if (job.start) json["start"] = format_timestamp(*job.start);
  if (job.deadline) json["deadline"] = format_timestamp(*job.deadline);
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
