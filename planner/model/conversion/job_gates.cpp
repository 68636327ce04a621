#include "planner/model/conversion/job_gates.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blomers::model {

std::optional<std::vector<std::string>> awaited_copies(const Job& other, const JobDependency& dependency,
                                                       std::optional<int> index) {
  std::vector<std::string> copies;
  for (const Task& task : other.tasks) {
    if (!dependency.each || !index) break;
    if (!task.count || (!dependency.task.empty() && task.name != dependency.task)) continue;
    std::string name = fmt::format("{}[{}]", task.name, *index);
    if (copy_named(task, name)) copies.push_back(std::move(name));
  }
  if (!copies.empty()) return copies;
  if (dependency.task.empty()) return std::nullopt;
  const auto task = std::ranges::find(other.tasks, dependency.task, &Task::name);
  if (task == other.tasks.end()) return std::vector{dependency.task};
  for (int copy = 0, count = copy_count(*task); copy < count; ++copy)
    copies.push_back(copy_name(*task, copy));
  return copies;
}

JobGates::JobGates(std::span<const Job> jobs, Problem& problem) : problem_(problem) {
  for (const Job& job : jobs) {
    for (const JobDependency& dependency : job.after_jobs)
      dependency.job != 0 ? void(by_id_[dependency.job]) : void(by_name_[{job.user, dependency.name}]);
  }
}

void JobGates::note(const Job& job, const std::string& copy, Index task) {
  const auto add_to = [&](AwaitedJob& awaited) {
    if (awaited.job != &job) awaited = {&job};  // of namesakes, the latest counts
    awaited.tasks.push_back(task);
    awaited.by_name[copy] = task;
  };
  if (const auto found = by_id_.find(job.id); found != by_id_.end()) add_to(found->second);
  if (by_name_.empty()) return;
  if (const auto found = by_name_.find({job.user, job.name}); found != by_name_.end()) add_to(found->second);
}

JobGates::Wait JobGates::wait_of(const Job& job, const Task& task, int copy) {
  Wait all;
  const auto add = [&all](const Wait& wait) {
    all.gates.insert(all.gates.end(), wait.gates.begin(), wait.gates.end());
    all.blocked.insert(all.blocked.end(), wait.blocked.begin(), wait.blocked.end());
  };
  const std::optional<int> index = task.count ? std::optional(copy_index(task, copy)) : std::nullopt;
  for (const JobDependency& dependency : job.after_jobs) {
    AwaitedJob& other =
        dependency.job != 0 ? by_id_.at(dependency.job) : by_name_.at({job.user, dependency.name});
    if (other.job == nullptr || other.job == &job) continue;
    const bool first_only = dependency.on == JobDependency::On::start;
    const auto own = dependency.each ? awaited_copies(*other.job, dependency, index) : std::nullopt;
    if (own) {
      add(make_wait(other, own, first_only));
      continue;
    }
    const auto [shared, added] = other.shared.try_emplace({dependency.task, first_only});
    if (added)
      shared->second = make_wait(other, awaited_copies(*other.job, dependency, std::nullopt), first_only);
    add(shared->second);
    if (job.after_any) break;
  }
  std::ranges::sort(all.gates);
  all.gates.erase(std::unique(all.gates.begin(), all.gates.end()), all.gates.end());
  return all;
}

JobGates::Wait JobGates::make_wait(const AwaitedJob& other,
                                   const std::optional<std::vector<std::string>>& copies, bool first_only) {
  std::vector<Index> tasks = copies ? std::vector<Index>() : other.tasks;
  for (const std::string& name : copies.value_or(std::vector<std::string>())) {
    if (const auto found = other.by_name.find(name); found != other.by_name.end())
      tasks.push_back(found->second);
  }
  if (tasks.empty()) return {};
  if (first_only) tasks.resize(1);
  if (std::ranges::count(tasks, none) > 0)
    return {.blocked = {{Reason::Kind::predecessor, "job " + other.job->name}}};
  problem_.gates.push_back({std::move(tasks)});
  return {.gates = {static_cast<Index>(problem_.gates.size() - 1)}};
}

}  // namespace blomers::model
