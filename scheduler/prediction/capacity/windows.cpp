#include "scheduler/prediction/capacity/windows.hpp"

#include <algorithm>

#include "planner/model/chunks.hpp"
#include "planner/model/conversion/matching.hpp"

namespace blomers::prediction {
namespace {

/// A spell that is still open where the forecast ends may be a short one, unless it began this soon.
constexpr Seconds trusted_reach = std::chrono::hours{24};

struct LongestTask {
  const model::Task* task = nullptr;
  Seconds estimate{-1};
};

bool has_window(const model::Node& node, const LongestTask& longest, Timestamp now) {
  const model::Task& task = *longest.task;
  Timestamp begin = now;
  for (const model::OutsideUse& use : node.forecast) {
    const model::Sizes free = model::offered(node, use.used);
    if (free.cores < task.cores || free.memory < task.memory) begin = use.until;
    if (use.until - begin >= longest.estimate / node.speed && use.until > begin) return true;
  }
  return begin - now <= trusted_reach;
}

void stay_quiet(model::Node& node) {
  for (std::size_t i = 1; i < node.forecast.size(); ++i) {
    model::Sizes& used = node.forecast[i].used;
    used.cores = std::min(used.cores, node.forecast[i - 1].used.cores);
    used.memory = std::min(used.memory, node.forecast[i - 1].used.memory);
  }
}

Seconds longest_copy(const model::Task& task) {
  if (task.division) return model::copy_estimate(task, model::Chunks(*task.division).part_of(0));
  return task.copy_estimates.empty() ? task.estimate : std::ranges::max(task.copy_estimates);
}

}  // namespace

void make_room_for_long_tasks(model::Pool& pool, std::span<const model::Job> jobs, Timestamp now) {
  if (std::ranges::all_of(pool.nodes, [](const model::Node& node) { return node.forecast.empty(); })) return;
  std::map<std::tuple<std::string, std::vector<model::Requirement>, model::Sizes, int>, LongestTask> kinds;
  for (const model::Job& job : jobs) {
    for (const model::Task& task : job.tasks) {
      LongestTask& longest = kinds[{job.user, task.needs, {task.cores, task.memory, task.disk}, task.nodes}];
      if (const Seconds estimate = longest_copy(task); estimate > longest.estimate)
        longest = {&task, estimate};
    }
  }
  model::Matcher matcher(pool);
  for (const auto& kind : kinds) {
    const LongestTask& longest = kind.second;
    std::vector<model::Node*> without_window;
    int missing = longest.task->nodes;
    for (const model::Index index :
         matcher.fitting_nodes(*longest.task, std::get<0>(kind.first), longest.estimate)) {
      if (!has_window(pool.nodes[index], longest, now)) {
        without_window.push_back(&pool.nodes[index]);
      } else if (--missing == 0) {
        break;
      }
    }
    std::ranges::stable_sort(without_window, std::greater{}, &model::Node::speed);
    without_window.resize(std::min<std::size_t>(without_window.size(), missing));
    for (model::Node* const node : without_window) stay_quiet(*node);
  }
}

}  // namespace blomers::prediction
