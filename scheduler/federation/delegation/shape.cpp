#include "scheduler/federation/delegation/shape.hpp"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/model/task_count.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::federation {
namespace {

constexpr std::int64_t max_hosted_tasks = 100'000;

model::Job stripped(const model::Job& job) {
  model::Job shape{.name = job.name,
                   .user = job.user,
                   .priority = -model::max_priority,
                   .start = job.start,
                   .tasks = job.tasks,
                   .service_class = model::ServiceClass::best_effort,
                   .stay = true};
  shape.max_running = job.max_running;
  for (model::Task& task : shape.tasks) {
    const model::Execution& given = task.execution;
    // Run times are learned by command, so each task gets a different placeholder.
    if (!task.command.empty())
      task.command = "false " + tls::sha256(job.name + '\n' + task.name).substr(0, 16);
    task.sweep.clear();
    task.execution = {.time_limit = given.time_limit,
                      .memory_limit = given.memory_limit,
                      .retries = given.retries,
                      .backoff = given.backoff,
                      .memory_growth = given.memory_growth,
                      .no_retry_exit = given.no_retry_exit,
                      .restartable = given.restartable,
                      .may_fail = given.may_fail};
  }
  return shape;
}

Seconds core_time_of(const model::Job& job) {
  Seconds sum{0};
  for (const model::Task& task : job.tasks)
    sum += task.estimate * task.cores * task.nodes * (task.division ? 1 : model::copy_count(task));
  return sum;
}

bool has_too_many_tasks(const model::Job& job) {
  return model::task_count(job) > max_hosted_tasks;
}

/// Sizes count by their powers of two, so that similar jobs share what their searches learn.
std::string kind_of(const model::Job& job) {
  std::set<std::string> traits;
  for (const model::Task& task : job.tasks) {
    traits.insert(fmt::format("{} {}", std::bit_width(static_cast<unsigned>(task.cores)),
                              std::bit_width(static_cast<std::uint64_t>(task.memory.count))));
    for (const model::Requirement& need : task.needs) {
      traits.insert(fmt::format("{}{}", fmt::join(need.names, " "), need.versions));
      if (need.gpu == model::GpuFilter{}) continue;
      traits.insert(fmt::format("{} {}", fmt::join(need.gpu.models, " "),
                                std::bit_width(static_cast<std::uint64_t>(need.gpu.memory.count))));
    }
  }
  return tls::sha256(fmt::format("{}", fmt::join(traits, "\n"))).substr(0, 16);
}

}  // namespace

std::optional<Work> work_of(const model::Job& job, const std::string& home) {
  if (has_too_many_tasks(job)) return std::nullopt;
  model::Job shape = stripped(job);
  shape.user = qualified_name(job.user, home);
  Work work{kind_of(shape), dump_json(formats::job_to_json(shape)), core_time_of(shape)};
  return work.shape.size() <= max_shape_bytes ? std::optional(std::move(work)) : std::nullopt;
}

model::Job hosted_job_of(const Work& work) {
  model::Job job = stripped(formats::job_from_json(parse_json(work.shape)));
  if (has_too_many_tasks(job) || core_time_of(job) > work.core_time * 1.001)
    throw InputError("the job is larger than its site says, or than a hosted job may be");
  return job;
}

std::string qualified_name(const std::string& name, const std::string& home) {
  constexpr std::size_t longest_part = 100;
  return fmt::format("{}@{}", utf8_prefix(printable(name), longest_part),
                     utf8_prefix(printable(home), longest_part));
}

}  // namespace blomers::federation
