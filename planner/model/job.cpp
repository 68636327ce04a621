#include "planner/model/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "core/text.hpp"

namespace blomers::model {
namespace {

std::int64_t divide_up(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}

/// Tzen and Ni's rule: sizes fall in equal steps from half a worker's part down to `last`.
std::int64_t trapezoid_size(std::int64_t units, std::int64_t workers, std::int64_t last, std::int64_t index) {
  const std::int64_t first = std::max(last, divide_up(units, 2 * workers));
  const std::int64_t steps = divide_up(2 * units, first + last) - 1;
  return steps > 0 ? first - index * ((first - last) / steps) : first;
}

}  // namespace

std::vector<std::int64_t> chunk_sizes(const Division& division) {
  const std::int64_t workers = std::max(1, division.workers);
  const std::int64_t least = std::max<std::int64_t>(1, division.chunk);
  std::vector<std::int64_t> sizes;
  std::int64_t size = 0;
  for (std::int64_t left = division.units; left > 0 && sizes.size() <= max_tasks; left -= sizes.back()) {
    const auto index = static_cast<std::int64_t>(sizes.size());
    switch (division.rule) {
      case ChunkRule::fixed:
        size = division.chunk > 0 ? division.chunk : divide_up(division.units, workers);
        break;
      case ChunkRule::self_scheduling:
        size = 1;
        break;
      case ChunkRule::guided:
        size = divide_up(left, workers);
        break;
      case ChunkRule::trapezoid:
        size = trapezoid_size(division.units, workers, least, index);
        break;
      case ChunkRule::factoring:
        if (index % workers == 0) size = divide_up(left, 2 * workers);
        break;
    }
    sizes.push_back(std::min(left, std::max(size, least)));
  }
  return sizes;
}

int rank_of(const Job& job) {
  constexpr int step = 2 * max_priority + 1;
  if (job.service_class == ServiceClass::standard) return job.priority;
  return job.priority + (job.service_class == ServiceClass::guaranteed ? step : -step);
}

int copy_count(const Task& task) {
  return task.division ? static_cast<int>(chunk_sizes(*task.division).size()) : task.count.value_or(1);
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
