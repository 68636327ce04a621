#include "cli/options/job_fields.hpp"

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/need_text.hpp"
#include "planner/formats/times.hpp"

namespace blomers::cli {
namespace {

Json patch_of(const std::map<std::string, std::string>& fields) {
  Json patch = Json::object();
  for (const auto& [field, value] : fields) {
    if (!value.empty()) patch[field] = value == "none" && field != "name" ? Json() : Json(value);
  }
  return patch;
}

}  // namespace

void JobFields::declare_job_options(const Command& command) {
  command.option("--name", "TEXT", job_["name"], "The job's name")
      .option("--priority", "N", job_["priority"], "A higher one goes first (0)")
      .option("--start", "WHEN", job_["start"], "Start no earlier: 02:00, +10m or a date and time")
      .option("--deadline", "WHEN", job_["deadline"], "When it should have ended, likewise")
      .option("--max-running", "N", job_["max-running"], "Run at most this many of its tasks at once");
}

void JobFields::declare_task_options(const Command& command) {
  command.option("--estimate", "TIME", task_["estimate"], "The estimated run time of each task")
      .option("--cores", "N", task_["cores"], "Cores for each task (1)")
      .option("--memory", "SIZE", task_["memory"], "Memory for each task")
      .option("--disk", "SIZE", task_["disk"], "Disk space for each task")
      .option("--gpus", "[MODEL:]N", task_["gpus"], "GPUs for each task")
      .option("--gpu-memory", "SIZE", task_["gpu-memory"], "The least memory of each GPU")
      .option("--gpu-model", "LIST", task_["gpu-model"], "Only GPUs of these models")
      .flag("--gpu-shared", task_flags_["gpu-shared"], "Take only --gpu-memory of a GPU, and share the rest")
      .option("--needs", "NEED", needs_,
              "A package, such as 'blender>=3.4', or node=n1,n2, location=lyon or resource=licence:2")
      .option("--time-limit", "TIME", task_["time-limit"], "Stop a task that runs longer than this")
      .option("--memory-limit", "SIZE", task_["memory-limit"], "Stop a task that uses more memory than this")
      .option("--output-limit", "SIZE", task_["output-limit"], "Kill a task that prints more")
      .option("--retries", "N", task_["retries"], "Retry a failed task up to this many times (0)")
      .flag("--restartable", task_flags_["restartable"], "A task may be stopped, and begun again elsewhere")
      .flag("--speculative", task_flags_["speculative"], "A task is safe to run twice at once, if it lags");
}

Json JobFields::of_job(Timestamp now) const {
  Json patch = patch_of(job_);
  // With --start 22:00 --deadline 06:00, the deadline is the morning after the start.
  for (const char* field : {"start", "deadline"}) {
    const std::optional<Timestamp> moment =
        job_.contains(field) ? formats::next_time_of_day(trim(job_.at(field)), now) : std::nullopt;
    if (!moment) continue;
    patch[field] = format_timestamp(*moment);
    now = *moment;
  }
  return patch;
}

Json JobFields::of_tasks() const {
  Json patch = patch_of(task_);
  for (const auto& [field, given] : task_flags_) {
    if (given) patch[field] = true;
  }
  if (const std::size_t colon = task_.at("gpus").rfind(':'); colon != std::string::npos)
    patch.update(
        {{"gpu-model", task_.at("gpus").substr(0, colon)}, {"gpus", task_.at("gpus").substr(colon + 1)}});
  if (!needs_.empty()) patch["needs"] = Json::array();
  for (const std::string& need : needs_) {
    if (need != "none") patch["needs"].push_back(formats::need_from_text(need));
  }
  return patch;
}

}  // namespace blomers::cli
