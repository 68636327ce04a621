#include "scheduler/queue/methods/job_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"

namespace blomers::service {
namespace {

/// The fields that may be changed, separated by spaces.
struct Changeable {
  std::string_view always;
  std::string_view unless_guaranteed;  ///< the plan that admitted the job rests on these
};

constexpr Changeable job_fields{"name priority", "start deadline max-running"};
constexpr Changeable task_fields{
    "time-limit memory-limit output-limit retries restartable speculative",
    "estimate cores memory disk needs prefers gpus gpu-memory gpu-model gpu-shared max-running"};

void check_fields(const Json& changes, std::string_view key, const Changeable& fields, bool guaranteed) {
  if (!changes.is_null() && !changes.is_object()) refuse_member(key, "an object");
  const std::vector<std::string_view> always = split(fields.always);
  const std::vector<std::string_view> others = split(fields.unless_guaranteed);
  for (const auto& change : changes.items()) {
    if (std::ranges::count(always, change.key()) > 0) continue;
    if (std::ranges::count(others, change.key()) == 0)
      throw InputError(fmt::format("{} cannot be changed; these can: {}, {}", in_quotes(change.key()),
                                   fmt::join(always, ", "), fmt::join(others, ", ")));
    if (guaranteed)
      throw InputError(fmt::format(
          "{} cannot be changed, since the job's guarantee rests on it; cancel the job, and submit it again",
          in_quotes(change.key())));
  }
}

bool is_gpu_entry(const Json& need) {
  return member(need, "resource") == "gpu";
}

/// GPUs are stored among the needs, but are asked for apart, so a change of one leaves the other.
void patch_task(Json& task, const Json& changes) {
  Json needs = changes.contains("needs") ? changes["needs"] : member(task, "needs");
  if (!needs.is_array()) needs = needs.is_null() ? Json::array() : Json::array({needs});
  for (const Json& need : member(task, "needs")) {
    if (is_gpu_entry(need) && std::ranges::none_of(needs, is_gpu_entry)) needs.push_back(need);
  }
  const Json& count = member(changes, "gpus");
  const bool drops_gpus = changes.contains("gpus") && (count.is_null() || count == 0 || count == "0");
  for (const Json& need : needs) {
    if (!is_gpu_entry(need) || drops_gpus) continue;
    task["gpus"] = need.value("amount", Json(1));
    for (const char* field : {"gpu-memory", "gpu-model", "gpu-shared"}) {
      if (need.contains(field)) task[field] = need[field];
    }
  }
  std::erase_if(needs.get_ref<Json::array_t&>(), is_gpu_entry);
  task.merge_patch(changes);
  task["needs"] = std::move(needs);
}

std::string no_such_task(const model::Job& job, const std::string& name) {
  std::vector<std::string_view> known;
  known.reserve(job.tasks.size());
  for (const model::Task& task : job.tasks) known.emplace_back(task.name);
  return fmt::format("the job {} has no task {}{}", in_quotes(job.name), in_quotes(name),
                     model::base_name(name) == name ? did_you_mean(name, known) : "");
}

}  // namespace

void apply_modification(model::Job& job, const Json& params, Timestamp now) {
  const Json& of_job = member(params, "set");
  const Json& of_tasks = member(params, "set_tasks");
  const bool guaranteed = job.service_class == model::ServiceClass::guaranteed;
  check_fields(of_job, "set", job_fields, guaranteed);
  check_fields(of_tasks, "set_tasks", task_fields, guaranteed);
  if (of_job.empty() && of_tasks.empty()) throw InputError("give something to change");
  const std::optional<std::string> only = optional_member<std::string>(params, "task");
  if (only && std::ranges::count(job.tasks, *only, &model::Task::name) == 0)
    throw InputError(no_such_task(job, *only) +
                     (model::base_name(*only) != *only ? "; a task's copies are changed together" : ""));

  Json definition = formats::job_to_json(job);
  if (!of_job.empty()) definition.merge_patch(of_job);
  for (Json& task : definition["tasks"]) {
    if (!of_tasks.empty() && (!only || task["name"] == *only)) patch_task(task, of_tasks);
  }
  std::vector<model::Job> read;
  try {
    read = formats::read_jobs(dump_json(definition), "request", now);
  } catch (const InputError& error) {
    throw InputError(error.cause());
  }
  // What is known of the tasks' inputs is no part of a definition.
  for (std::size_t at = 0; at < job.tasks.size(); ++at)
    read.front().tasks[at].input_sizes = std::move(job.tasks[at].input_sizes);
  job = std::move(read.front());
}

model::Job correction_among(std::vector<model::Job> jobs, const std::string& name) {
  const auto found = jobs.size() == 1 ? jobs.begin() : std::ranges::find(jobs, name, &model::Job::name);
  if (found == jobs.end())
    throw InputError(fmt::format("the file has several jobs, and none is named {}", in_quotes(name)));
  return std::move(*found);
}

std::vector<std::string> tasks_in(const Json& params) {
  std::vector<std::string> names = string_list_member(params, "tasks");
  if (params.contains("tasks") && names.empty()) refuse_member("tasks", "a list of at least one task");
  return names;
}

std::vector<std::string> full_names(const queue::QueuedJob& job, const std::vector<std::string>& names) {
  std::vector<std::string> full;
  const std::vector<model::Task>& tasks = job.job().tasks;
  for (const std::string& given : names) {
    const bool is_index = tasks.size() == 1 && job.task(given) == nullptr && parse_number<int>(given);
    std::string name = is_index ? fmt::format("{}[{}]", tasks.front().name, given) : given;
    const model::Task* const task = job.task(name);
    const int count = task != nullptr ? model::copy_count(*task) : 0;
    if (task == nullptr || (task->name != name && model::copy_named(*task, name).value_or(count) >= count))
      throw InputError(no_such_task(job.job(), name));
    full.push_back(std::move(name));
  }
  return full;
}

}  // namespace blomers::service
