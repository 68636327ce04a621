#include "planner/model/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "core/text.hpp"
#include "planner/model/chunks.hpp"

namespace blomers::model {

int rank_of(const Job& job) {
  constexpr int step = 2 * max_priority + 1;
  if (job.service_class == ServiceClass::standard) return job.priority;
  return job.priority + (job.service_class == ServiceClass::guaranteed ? step : -step);
}

int copy_count(const Task& task) {
  return task.division ? Chunks(*task.division).count() : task.count.value_or(1);
}

std::string copy_name(const Task& task, int copy) {
  return task.count || task.division ? fmt::format("{}[{}]", task.name, copy_index(task, copy)) : task.name;
}

int copy_index(const Task& task, int copy) {
  return task.indices.empty() ? copy : task.indices.at(copy);
}

std::optional<int> copy_named(const Task& task, std::string_view name) {
  if (base_name(name) != task.name) return std::nullopt;
  const std::size_t digits = task.name.size() + 1;
  int copy = name.size() > digits
                 ? parse_number<int>(name.substr(digits, name.size() - digits - 1)).value_or(-1)
                 : 0;
  if (!task.indices.empty())
    copy = static_cast<int>(std::ranges::lower_bound(task.indices, copy) - task.indices.begin());
  const bool exists = copy >= 0 && (task.division || copy < task.count.value_or(1));
  return exists && copy_name(task, copy) == name ? std::optional(copy) : std::nullopt;
}

std::vector<std::size_t> sweep_positions(const Task& task, int copy) {
  std::vector<std::size_t> positions(task.sweep.size());
  auto rest = static_cast<std::size_t>(copy);
  for (std::size_t at = task.sweep.size(); at-- > 0;) {
    positions[at] = rest % task.sweep[at].values.size();
    if (!task.sweep[at].zipped) rest /= task.sweep[at].values.size();
  }
  return positions;
}

std::string_view base_name(std::string_view copy) {
  if (!copy.ends_with(']')) return copy;
  const std::size_t open = copy.find_last_not_of("0123456789", copy.size() - 2);
  if (open == std::string_view::npos || copy[open] != '[' || open + 2 == copy.size()) return copy;
  return copy.substr(0, open);
}

std::vector<int> precedence_order(const Job& job) {
  const int count = static_cast<int>(job.tasks.size());
  std::unordered_map<std::string_view, int> positions;
  for (int task = 0; task < count; ++task) positions.emplace(job.tasks[task].name, task);

  std::vector<std::vector<int>> followers(count);
  std::vector<std::size_t> waits(count);
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;  // keeps the file's order if it can
  for (int task = 0; task < count; ++task) {
    waits[task] = job.tasks[task].after.size();
    if (waits[task] == 0) ready.push(task);
    for (const Dependency& dependency : job.tasks[task].after) {
      const auto found = positions.find(dependency.task);
      if (found != positions.end()) followers[found->second].push_back(task);
    }
  }

  std::vector<int> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const int follower : followers[order.back()]) {
      if (--waits[follower] == 0) ready.push(follower);
    }
  }
  return order;
}

}  // namespace blomers::model
