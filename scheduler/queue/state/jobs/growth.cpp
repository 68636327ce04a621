#include "scheduler/queue/state/jobs/growth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::queue {
namespace {

using model::Dependency;
using NameSet = std::set<std::string_view>;

void check_part(const model::Job& part, const std::string& source) {
  for (const model::Task& task : part.tasks) {
    if (task.command.empty() || task.division)
      throw InputError(
          fmt::format("the new task {} needs a command, and cannot be divided", in_quotes(task.name)));
    if (task.name == source ? !task.after.empty() || task.count : task.after.empty())
      throw InputError(fmt::format("the new tasks must all follow from the one task {}", in_quotes(source)));
  }
}

NameSet replaced_tasks(const model::Job& job, const std::vector<std::string>& replaces) {
  NameSet all;
  for (const model::Task& task : job.tasks) all.insert(task.name);
  NameSet replaced;
  for (const std::string& name : replaces) {
    const auto matches = [&](std::string_view other) {
      return name.ends_with('+') ? other.starts_with(name) : other == name;
    };
    for (auto next = all.lower_bound(name); next != all.end() && matches(*next);)
      replaced.insert(all.extract(next++));
  }
  return replaced;
}

/// Those whose success no other needs.
std::vector<std::string> last_tasks(const model::Job& part) {
  NameSet needed;
  for (const model::Task& task : part.tasks) {
    for (const Dependency& before : task.after) {
      if (before.on == Dependency::On::success) needed.insert(before.task);
    }
  }
  std::vector<std::string> last;
  for (const model::Task& task : part.tasks) {
    if (!needed.contains(task.name)) last.push_back(task.name);
  }
  return last;
}

/// Gives how many dependencies it added.
std::size_t redirect(model::Task& task, const NameSet& old_tasks, const std::vector<std::string>& new_tasks) {
  const auto is_old = [&](const Dependency& before) { return old_tasks.contains(before.task); };
  // They are sorted by condition, so success comes before a mere end.
  const auto first = std::ranges::find_if(task.after, is_old);
  if (first == task.after.end()) return 0;
  const Dependency::On on = first->on;
  std::erase_if(task.after, is_old);
  for (const std::string& name : new_tasks) task.after.push_back({.task = name, .on = on});
  std::ranges::stable_sort(task.after, {}, &Dependency::on);
  return new_tasks.size();
}

/// The variables that the job has already stay as they are.
model::Environment merged(const model::Environment& own, const model::Environment& added) {
  std::vector<model::Variable> variables = own.variables();
  for (const model::Variable& variable : added.variables()) {
    if (std::ranges::count(own.variables(), variable.name, &model::Variable::name) == 0)
      variables.push_back(variable);
  }
  return {std::move(variables), own.complete()};
}

}  // namespace

model::Job grown_job(const model::Job& job, const std::string& source, const Growth& growth) {
  constexpr std::size_t most_new_dependencies = 5'000'000;
  check_part(growth.part, source);
  NameSet old_tasks = replaced_tasks(job, growth.replaces);
  old_tasks.insert(source);
  const std::vector<std::string> last = last_tasks(growth.part);

  model::Job grown = job;
  grown.environment = merged(job.environment, growth.part.environment);
  std::size_t dependencies = 0;
  for (model::Task& task : std::exchange(grown.tasks, {})) {
    if (task.name == source) {
      if (task.count || task.division) throw InputError("a task that has copies cannot add tasks");
      for (const model::Task& added : growth.part.tasks) {
        grown.tasks.push_back(added);
        if (added.name == source) grown.tasks.back().after = task.after;
      }
    } else if (!old_tasks.contains(task.name)) {
      dependencies += redirect(task, old_tasks, last);
      if (dependencies > most_new_dependencies)
        throw InputError(fmt::format("it passes the limit of {} new dependencies", most_new_dependencies));
      grown.tasks.push_back(std::move(task));
    }
  }
  return grown;
}

}  // namespace blomers::queue
