#include "scheduler/queue/methods/node_tasks.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "planner/model/gpus.hpp"

namespace blomers::service {

Json node_tasks_json(const queue::Queue& queue, const std::string& node) {
  Json tasks = Json::array();
  for (const queue::QueuedJob* job : queue.running_jobs()) {
    if (!job->holdings().by_node.contains(node)) continue;
    for (const std::string& copy : job->running_tasks()) {
      const queue::Run& run = job->runs().at(copy);
      if (std::ranges::count(run.nodes, node) == 0 || job->released_tasks().contains(copy)) continue;
      const auto measured = job->measured().find(copy);
      tasks.push_back({{"id", job->id()},
                       {"job", job->job().name},
                       {"user", job->job().user},
                       {"task", copy},
                       {"start", unix_seconds(run.start)},
                       {"end", unix_seconds(run.end)},
                       {"cores", run.cores},
                       {"memory_bytes", queue::demand_of(*job, copy, run.cores).sizes.memory.count},
                       {"gpus", model::gpu_count(*job->task(copy))},
                       {"frozen", measured != job->measured().end() && measured->second.frozen_until}});
    }
  }
  return {{"tasks", std::move(tasks)}};
}

}  // namespace blomers::service
