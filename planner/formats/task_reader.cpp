#include "planner/formats/task_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/software/version.hpp"
#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/formats/fields.hpp"
#include "planner/model/gpus.hpp"

namespace blomers::formats {
namespace {

using model::Requirement;

constexpr Count task_cores{1, 1'000'000};
constexpr std::size_t max_requirements = 256;

/// "4" or "2-8".
std::pair<int, int> parse_core_range(std::string_view text) {
  const std::size_t dash = trim(text).find('-', 1);
  if (dash == std::string_view::npos) return {task_cores(text), task_cores(text)};
  const int least = task_cores(trim(text).substr(0, dash));
  const int most = task_cores(trim(text).substr(dash + 1));
  if (most < least) throw InputError(in_quotes(text) + " is not a range from fewer to more");
  return {least, most};
}

model::ChunkRule parse_chunk_rule(std::string_view text) {
  return static_cast<model::ChunkRule>(parse_choice(text, chunk_rule_names));
}

std::string parse_version_range(std::string_view text) {
  return VersionRange(parse_text(text)).text();
}

model::GpuFilter read_gpu_filter(const Fields& fields) {
  model::GpuFilter filter{fields.read("gpu-memory", parse_bytes).value_or(Bytes{}),
                          fields.names("gpu-model", ","),
                          fields.read("gpu-shared", parse_bool).value_or(false)};
  if (filter.shared && filter.memory.count == 0)
    fields.refuse(*fields.find("gpu-shared"), R"(a task that shares a GPU must give its "gpu-memory")");
  return filter;
}

/// The task's own attributes are a short way to write a need of the resource "gpu".
void read_gpus(const Fields& fields, model::Task& task) {
  const std::optional<int> count = fields.read("gpus", Count{0, 1'000'000});
  model::GpuFilter filter = read_gpu_filter(fields);
  const bool narrowed = filter != model::GpuFilter{};
  if (!count && !narrowed) return;
  if (model::gpu_need(task) != nullptr)
    fields.refuse(R"(it asks for GPUs twice: leave out its need of the resource "gpu")");
  if (count == 0 && narrowed) fields.refuse(*fields.find("gpus"), "it asks for no GPU, but says which");
  model::ask_for_gpus(task, count.value_or(1), std::move(filter));
}

Requirement read_requirement(const Document& document, const Element& element, std::string_view what) {
  const Fields fields(
      document, element, what,
      {"software", "version", "resource", "amount", "site", "node", "gpu-memory", "gpu-model", "gpu-shared"});
  Requirement requirement;
  int kinds = 0;
  const auto take = [&](Requirement::Kind kind, std::vector<std::string> names) {
    if (names.empty()) return;
    ++kinds;
    requirement = {kind, std::move(names)};
  };
  if (const auto name = fields.read("software", parse_name))
    take(Requirement::Kind::software, {std::string(trim(*name))});
  if (const auto name = fields.read("resource", parse_name))
    take(Requirement::Kind::resource, {std::string(trim(*name))});
  take(Requirement::Kind::site, fields.names("site", ","));
  take(Requirement::Kind::node, fields.names("node", ", \t\n"));
  if (kinds != 1) fields.refuse("give exactly one of software, resource, site and node");

  if (requirement.kind == Requirement::Kind::software) {
    requirement.versions = fields.read("version", parse_version_range).value_or("");
  } else if (const Attribute* const version = fields.find("version")) {
    fields.refuse(*version, "it goes only with software");
  }
  if (requirement.kind == Requirement::Kind::resource) {
    requirement.amount = fields.read("amount", Count{1, 1'000'000'000}).value_or(1);
  } else if (const Attribute* const amount = fields.find("amount")) {
    fields.refuse(*amount, "it goes only with a resource");
  }
  requirement.gpu = read_gpu_filter(fields);
  if (requirement.gpu != model::GpuFilter{} && !model::is_for_gpus(requirement))
    fields.refuse(R"(gpu-memory, gpu-model and gpu-shared go only with the resource "gpu")");
  return requirement;
}

std::vector<Requirement> read_requirements(const Document& document, const Fields& task,
                                           std::string_view what) {
  std::vector<Requirement> requirements;
  for (const Element& element : task.parts(what)) {
    Requirement added = read_requirement(document, element, what);
    const bool repeated = added.kind == Requirement::Kind::resource &&
                          std::ranges::any_of(requirements, [&](const Requirement& other) {
                            return other.kind == added.kind && other.names == added.names;
                          });
    if (repeated)
      document.refuse(element.offset,
                      fmt::format("the resource {} is named twice", in_quotes(added.names[0])));
    if (requirements.size() == max_requirements) {
      document.refuse(element.offset, fmt::format("a task is limited to {} \"{}\"", max_requirements, what));
    }
    requirements.push_back(std::move(added));
  }
  return requirements;
}

model::Division read_division(const Document& document, const Element& element) {
  constexpr WholeNumber units{1, 1'000'000'000'000};
  const Fields fields(document, element, "divide", {"units", "rule", "chunk", "workers", "overhead"});
  model::Division division{.units = fields.require("units", units),
                           .chunk = fields.read("chunk", units).value_or(0)};
  division.rule = fields.read("rule", parse_chunk_rule)
                      .value_or(division.chunk > 0 ? model::ChunkRule::fixed : model::ChunkRule::factoring);
  division.workers = fields.read("workers", Count{1, model::max_workers}).value_or(0);
  division.overhead = fields.read("overhead", parse_duration).value_or(Seconds{0});
  return division;
}

Bytes size_of_all(const std::vector<model::File>& files) {
  constexpr Bytes largest{std::int64_t{1} << 60};
  Bytes sum;
  for (const model::File& file : files) sum = std::min(largest, sum + file.size);
  return sum;
}

void read_references(const Document& document, const Fields& task, std::vector<TaskReference>& references) {
  for (std::size_t on = 0; on < condition_names.size(); ++on) {
    for (const Attribute& after : task.values(condition_names[on]))
      references.push_back({after, static_cast<model::Dependency::On>(on)});
  }
  for (const Element& part : task.parts("input")) {
    const Fields input(document, part, "input", {"from", "size"});
    input.require("from", parse_name);
    references.push_back({.names = *input.find("from"), .data = input.require("size", parse_bytes)});
  }
}

}  // namespace

model::Task read_task(const Document& document, const Element& element,
                      std::vector<TaskReference>& references, const FileFinder& finder,
                      const std::string& folder) {
  const Fields fields(document, element, "task",
                      // What the plan needs.
                      {"name", "estimate", "cores", "memory", "after", "count", "disk", "nodes", "serial",
                       "output", "gpus", "gpu-memory", "gpu-model", "gpu-shared", "max-running", "category",
                       // What running it needs.
                       "command", "after-failure", "after-end", "after-no-failure", "time-limit",
                       "memory-limit", "output-limit", "retries", "backoff", "memory-growth", "no-retry-exit",
                       "restartable", "may-fail", "speculative", "script", "args", "shell", "stdin", "stdout",
                       "stderr", "append", "indices", "signal", "grace", "directory", "pre", "post"},
                      {"needs", "prefers", "input", "divide", "command", "script", "arg", "sweep", "env",
                       "reads", "writes", "pre", "post"});
  model::Task task;
  task.name = trim(fields.require("name", parse_name));
  const std::optional<Seconds> estimate = fields.read("estimate", parse_duration);
  task.estimate = estimate.value_or(model::assumed_estimate);
  task.estimate_given = estimate.has_value();
  task.count = fields.read("count", Count{1, model::max_tasks});
  task.nodes = fields.read("nodes", Count{1, 100'000}).value_or(1);
  std::tie(task.cores, task.max_cores) = fields.read("cores", parse_core_range).value_or(std::pair{1, 1});
  task.serial = fields.read("serial", parse_fraction).value_or(0);
  task.memory = fields.read("memory", parse_bytes).value_or(Bytes{});
  task.disk = fields.read("disk", parse_bytes).value_or(Bytes{});
  task.needs = read_requirements(document, fields, "needs");
  read_gpus(fields, task);
  task.max_running = fields.read("max-running", Count{1, model::max_tasks}).value_or(0);
  task.category = fields.read("category", parse_name).value_or("");
  task.prefers = read_requirements(document, fields, "prefers");
  task.execution = read_execution(document, fields);
  task.output = fields.read("output", parse_bytes).value_or(size_of_all(task.execution.writes));
  if (!fields.parts("sweep").empty()) {
    if (task.count) fields.refuse("its sweep sets its count, so it cannot have one too");
    task.sweep =
        read_sweep(document, fields, finder, std::filesystem::path(folder) / task.execution.directory);
    task.count = 1;
    for (const model::Parameter& parameter : task.sweep)
      *task.count *= parameter.zipped ? 1 : static_cast<int>(parameter.values.size());
  }
  if (auto indices = fields.read("indices", parse_indices)) {
    if (task.count && *task.count != std::ssize(*indices))
      fields.refuse(fmt::format("it has {} copies, but {} indices", *task.count, indices->size()));
    task.count = static_cast<int>(indices->size());
    task.indices = *std::move(indices);
  }
  task.command = read_command(document, fields, task.execution, task.sweep);
  if (const Element* const divide = fields.only_part("divide")) {
    if (task.count) fields.refuse("it cannot have a count or a sweep and be divided too");
    task.division = read_division(document, *divide);
  }
  read_references(document, fields, references);
  return task;
}

}  // namespace blomers::formats
