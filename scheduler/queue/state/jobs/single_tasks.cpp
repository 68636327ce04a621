// Holding and retrying single tasks of a queued job.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::queue {

void QueuedJob::set_held_tasks(std::set<std::string> names) {
  if (names != held_tasks()) changing().held_tasks = std::move(names);
}

bool QueuedJob::is_held(const std::string& copy) const {
  const std::set<std::string>& holds = held_tasks();
  return held_ ||
         (!holds.empty() && (holds.contains(copy) || holds.contains(std::string(model::base_name(copy)))));
}

QueuedJob::Names QueuedJob::effective_holds() const {
  Names names;
  for (const std::string& name : held_tasks()) {
    const std::optional<std::size_t> position = definition_->position_of(name);
    if (position && copies_left(*position) > 0 && is_waiting(name)) names.push_back(name);
  }
  return names;
}

std::set<std::size_t> QueuedJob::descendants(std::vector<std::size_t> positions) const {
  std::set<std::size_t> found;
  while (!positions.empty()) {
    const std::vector<std::size_t>& successors = definition_->facts(positions.back()).successors;
    positions.pop_back();
    for (const std::size_t successor : successors) {
      if (found.insert(successor).second) positions.push_back(successor);
    }
  }
  return found;
}

QueuedJob::Numbers QueuedJob::copies_to_reopen(const Names& names) const {
  Numbers copies = numbers_of(names);
  std::erase_if(copies, [this](int number) {
    return state_at(number) != TaskState::failed && state_at(number) != TaskState::cancelled;
  });
  for (int number = 0; names.empty() && number < task_count(); ++number) {
    if (state_at(number) == TaskState::failed) copies.push_back(number);
  }
  if (copies.empty())
    throw InputError(names.empty()
                         ? fmt::format("the job {} has not ended yet, and none of its tasks has failed",
                                       in_quotes(job().name))
                         : "only a task that has failed or was cancelled can be retried");
  return copies;
}

void QueuedJob::add_skipped_copies(std::size_t position, Numbers& forgotten) const {
  if (waits_left(position) > 0) return;  // it has neither started nor been skipped
  const JobDefinition::TaskFacts& facts = definition_->facts(position);
  for (int number = facts.first_number; number < facts.first_number + facts.copies; ++number) {
    const TaskState state = state_at(number);
    if (state == TaskState::skipped) {
      forgotten.push_back(number);
    } else if (state != TaskState::waiting && state != TaskState::cancelled) {
      throw InputError(fmt::format("{} has started since; retry the whole job once it has ended",
                                   in_quotes(name_at(number))));
    }
  }
}

QueuedJob::Numbers QueuedJob::reopen(const Names& names) {
  Numbers forgotten = copies_to_reopen(names);
  std::set<std::size_t> reopened;
  for (const int number : forgotten) reopened.insert(definition_->position_at(number));
  const std::set<std::size_t> later = descendants({reopened.begin(), reopened.end()});
  for (const std::size_t position : reopened) {
    const model::Task& defined = job().tasks[position];
    if (!later.contains(position) && waits_left(position) == 0 &&
        dependency_result(defined) != Result::success)
      throw InputError(fmt::format("{} waits for a task that has ended otherwise; retry that one too",
                                   in_quotes(defined.name)));
  }
  for (const std::size_t position : later) add_skipped_copies(position, forgotten);

  for (const int number : forgotten) forget_end(number);
  std::erase_if(progress_->outputs,
                [this](const Output& output) { return state_at(output.number) == TaskState::waiting; });
  reopened.insert(later.begin(), later.end());
  for (const std::size_t position : reopened) {
    progress_->stages[position].result = Result::success;
    if (!std::exchange(progress_->stages[position].ended, false)) continue;
    for (const std::size_t successor : definition_->facts(position).successors)
      ++progress_->stages[successor].waits_left;
  }
  recount_results(reopened);
  ++revision_;
  return forgotten;
}

void QueuedJob::forget_end(int number) {
  const TaskState state = std::exchange(progress_->states[number], TaskState::waiting);
  --(state == TaskState::failed ? progress_->failed : progress_->skipped);
  if (state == TaskState::cancelled) --progress_->cancelled;
  ++progress_->stages[definition_->position_at(number)].copies_left;
}

/// From the copies that are still not successful.
void QueuedJob::recount_results(const std::set<std::size_t>& reopened) {
  progress_->fatal_failure = false;
  for (int number = 0; number < task_count(); ++number) {
    const TaskState state = state_at(number);
    if (state <= TaskState::done) continue;
    const std::size_t position = definition_->position_at(number);
    progress_->fatal_failure |= state == TaskState::failed && !job().tasks[position].execution.may_fail;
    if (!reopened.contains(position)) continue;
    Result& result = progress_->stages[position].result;
    result = std::max(result, state == TaskState::failed ? Result::failure : Result::blocked);
  }
}

}  // namespace blomers::queue
