#include "planner/formats/task_graph.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace blomers::formats {

std::optional<Cycle> find_cycle(const model::Job& job) {
  std::vector<bool> ordered(job.tasks.size());
  for (const int task : model::precedence_order(job)) ordered[task] = true;
  const auto stuck = std::find(ordered.begin(), ordered.end(), false);
  if (stuck == ordered.end()) return std::nullopt;

  std::unordered_map<std::string_view, int> positions;
  for (const model::Task& task : job.tasks) positions.emplace(task.name, positions.size());
  // Each task that could not be ordered waits for another such, so following them must come round.
  const auto also_stuck = [&](const model::Dependency& dependency) {
    return !ordered[positions.at(dependency.task)];
  };
  const auto next = [&](int task) {
    return positions.at(std::ranges::find_if(job.tasks[task].after, also_stuck)->task);
  };
  std::vector<bool> seen(job.tasks.size());
  int first = static_cast<int>(stuck - ordered.begin());
  for (; !seen[first]; first = next(first)) seen[first] = true;
  std::string cycle = in_quotes(job.tasks[first].name);
  int shown = 0;
  for (int task = next(first); task != first && ++shown <= 10; task = next(task)) {
    cycle += shown < 10 ? " after " + in_quotes(job.tasks[task].name) : " after ...";
  }
  return Cycle{first, cycle + " after " + in_quotes(job.tasks[first].name)};
}

TaskGraph::TaskGraph(const Document& document, model::Job& job, const std::vector<std::size_t>& offsets)
    : document_(document),
      job_(job),
      offsets_(offsets),
      positions_(job.tasks.size()),
      slots_(job.tasks.size()) {
  for (int task = 0; task < std::ssize(job.tasks); ++task) {
    const auto [first, added] = positions_.emplace(job.tasks[task].name, task);
    if (added) continue;
    refuse(task, fmt::format("the name is repeated; it was first used on line {}",
                             document.line(offsets[first->second])));
  }
  for (int task = 0; task < std::ssize(job.tasks); ++task) {
    if (const model::Task* const whole = copied_task(job.tasks[task].name)) {
      refuse(task, fmt::format("the name is repeated by the copies of {}", in_quotes(whole->name)));
    }
  }
}

void TaskGraph::link(int task, const TaskReference& reference) {
  const std::string_view whole = trim(reference.names.value);
  if (positions_.contains(whole) || reference.data) return link_one(task, whole, reference);
  for (const std::string_view word : split(whole)) {
    for (const std::string_view name : split(word, positions_.contains(word) ? "" : ","))
      link_one(task, name, reference);
  }
}

void TaskGraph::link_one(int task, std::string_view name, const TaskReference& reference) {
  const auto found = positions_.find(name);
  if (found == positions_.end()) refuse_missing(task, name, reference.names.offset);
  std::vector<model::Dependency>& after = job_.tasks[task].after;
  std::size_t& slot = slots_[found->second];
  if (slot >= after.size() || after[slot].task != name) {
    slot = after.size();
    after.push_back({.task = std::string(name), .on = reference.on});
  }
  if (reference.data ? after[slot].data.has_value() : after[slot].on != reference.on) {
    document_.refuse(reference.names.offset,
                     fmt::format("task {}: it has two {} {}", in_quotes(job_.tasks[task].name),
                                 reference.data ? "inputs from" : "conditions on", in_quotes(name)));
  }
  if (reference.data) after[slot].data = reference.data;
}

void TaskGraph::refuse_cycles() const {
  if (const auto cycle = find_cycle(job_)) refuse(cycle->task, "it is in a cycle: " + cycle->text);
}

const model::Task* TaskGraph::copied_task(std::string_view name) const {
  const std::string_view base = model::base_name(name);
  if (base.size() == name.size() || !positions_.contains(base)) return nullptr;
  const model::Task& task = job_.tasks[position(base)];
  return task.count || task.division ? &task : nullptr;
}

void TaskGraph::refuse_missing(int task, std::string_view name, std::size_t offset) const {
  std::vector<std::string_view> known;
  for (const model::Task& other : job_.tasks) {
    if (&other != &job_.tasks[task]) known.emplace_back(other.name);
  }
  const std::string hint = copied_task(name)
                               ? "; a task waits for all the copies of another, so leave the index out"
                               : did_you_mean(name, known);
  document_.refuse(
      offset, fmt::format("task {}: its predecessor {} is missing from job {}{}",
                          in_quotes(job_.tasks[task].name), in_quotes(name), in_quotes(job_.name), hint));
}

void TaskGraph::refuse(int task, const std::string& cause) const {
  document_.refuse(offsets_[task], fmt::format("task {}: {}", in_quotes(job_.tasks[task].name), cause));
}

}  // namespace blomers::formats
