#include "planner/formats/loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"

namespace blomers::formats {
namespace {

using Condition = model::Dependency::On;
using LoopsByTask = std::unordered_map<std::string_view, const Loop*>;

std::string round_name(std::string_view task, int round) {
  return fmt::format("{}#{}", task, round);
}

/// Without cycles, the check waits for all the others exactly if it alone has no follower in the loop.
void check_loop(const Document& document, const Loop& loop, const model::Job& job,
                const LoopsByTask& loop_of) {
  const auto check = loop_of.find(loop.until);
  if (check == loop_of.end() || check->second != &loop) {
    document.refuse(loop.offset,
                    fmt::format("loop: until: {} is not one of its tasks", in_quotes(loop.until)));
  }
  std::unordered_set<std::string_view> awaited{loop.until};
  for (std::size_t task = loop.first; task < loop.end; ++task) {
    for (const model::Dependency& dependency : job.tasks[task].after) awaited.insert(dependency.task);
  }
  for (std::size_t position = loop.first; position < loop.end; ++position) {
    const model::Task& task = job.tasks[position];
    const auto refuse = [&](const std::string& cause) {
      document.refuse(loop.offset, fmt::format("loop: task {} {}", in_quotes(task.name), cause));
    };
    if (!awaited.contains(task.name))
      refuse(fmt::format("must come before the check {}, which ends a round", in_quotes(loop.until)));
    if (round_name(task.name, loop.rounds).size() > max_name_size) refuse("has too long a name");
    if (std::ranges::count(task.execution.environment, round_variable, &model::Variable::name) > 0)
      refuse("cannot set its own round");
  }
}

/// `task` as it stands in a round of `loop`, or outside any loop if that is null.
model::Task task_in_round(const model::Task& task, const Loop* loop, int round, const LoopsByTask& loop_of) {
  model::Task result = task;
  result.after.clear();
  bool opens_round = true;
  std::unordered_set<const Loop*> awaited;
  for (model::Dependency dependency : task.after) {
    const auto found = loop_of.find(dependency.task);
    const Loop* const other = found == loop_of.end() ? nullptr : found->second;
    if (other && other == loop) {
      dependency.task = round_name(dependency.task, round);
      opens_round = false;
    } else if (other) {
      if (!awaited.insert(other).second) continue;
      dependency.task = round_name(other->until, other->rounds);
      if (dependency.on == Condition::success) dependency.on = Condition::no_failure;
    }
    result.after.push_back(std::move(dependency));
  }
  if (loop) {
    if (opens_round && round > 1)
      result.after.push_back({.task = round_name(loop->until, round - 1), .on = Condition::failure});
    result.name = round_name(task.name, round);
    result.execution.environment.push_back({std::string(round_variable), std::to_string(round)});
    if (task.name == loop->until && round < loop->rounds) result.execution.may_fail = true;
  }
  std::ranges::stable_sort(result.after, {}, &model::Dependency::on);  // as the stored form reads back
  return result;
}

}  // namespace

void unroll_loops(const Document& document, const std::vector<Loop>& loops, model::Job& job,
                  std::vector<std::size_t>& offsets) {
  LoopsByTask loop_of;
  for (const Loop& loop : loops) {
    for (std::size_t task = loop.first; task < loop.end; ++task) loop_of.emplace(job.tasks[task].name, &loop);
  }
  for (const Loop& loop : loops) check_loop(document, loop, job, loop_of);

  std::vector<model::Task> tasks;
  std::vector<std::size_t> new_offsets;
  for (std::size_t first = 0; first < job.tasks.size();) {
    const auto found = loop_of.find(job.tasks[first].name);
    const Loop* const loop = found == loop_of.end() ? nullptr : found->second;
    const std::size_t end = loop ? loop->end : first + 1;
    for (int round = 1; round <= (loop ? loop->rounds : 1); ++round) {
      for (std::size_t task = first; task < end; ++task) {
        tasks.push_back(task_in_round(job.tasks[task], loop, round, loop_of));
        new_offsets.push_back(offsets[task]);
      }
    }
    first = end;
  }
  job.tasks = std::move(tasks);
  offsets = std::move(new_offsets);
}

}  // namespace blomers::formats
