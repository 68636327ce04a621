#include "scheduler/queue/state/window.hpp"

#include <algorithm>
#include <utility>

#include "planner/model/chunks.hpp"
#include "planner/model/conversion/matching.hpp"

namespace blomers::queue {

model::Job excerpt_of(const QueuedJob& job, const Window::Entry& entry) {
  const model::Job& whole = job.job();
  model::Job excerpt{.name = whole.name,
                     .user = whole.user,
                     .priority = whole.priority,
                     .start = whole.start,
                     .deadline = whole.deadline,
                     .service_class = whole.service_class,
                     .id = whole.id,
                     .max_running = whole.max_running,
                     .after_any = whole.after_any};
  const auto is_left_out = [&](const model::Dependency& before) {
    return !std::ranges::binary_search(entry.parts, job.definition().position_of(before.task).value(), {},
                                       &Window::Part::task);
  };
  for (const Window::Part& part : entry.parts)
    std::erase_if(excerpt.tasks.emplace_back(job.definition().without_lists(part.task)).after, is_left_out);
  return excerpt;
}

void narrow_copies(const QueuedJob& job, const Window::Entry& entry, model::Job& excerpt) {
  for (std::size_t at = 0; at < entry.parts.size(); ++at) {
    model::Task& task = excerpt.tasks[at];
    if (!task.count && !task.division) continue;
    const auto chunks = task.division ? std::optional(model::Chunks(*task.division)) : std::nullopt;
    const std::vector<Seconds> estimates = std::exchange(task.copy_estimates, {});
    task.indices.clear();
    for (const int copy : entry.parts[at].copies) {
      task.indices.push_back(model::copy_index(job.job().tasks[entry.parts[at].task], copy));
      if (!estimates.empty()) {
        task.copy_estimates.push_back(estimates[copy]);
      } else if (chunks) {
        task.copy_estimates.push_back(model::copy_estimate(task, chunks->part_of(copy)));
      }
    }
    if (task.division) task.estimate = task.copy_estimates.front();
    task.division.reset();
    task.count = static_cast<int>(task.indices.size());
  }
}

}  // namespace blomers::queue
