// Holding and retrying single tasks of a queued job.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::queue {

bool QueuedJob::is_held(const std::string& copy) const {
  return held_ || (!held_tasks_.empty() &&
                   (held_tasks_.contains(copy) || held_tasks_.contains(std::string(model::base_name(copy)))));
}

QueuedJob::Names QueuedJob::effective_holds() const {
  Names names;
  for (const std::string& name : held_tasks_) {
    if (task(name) != nullptr && copies_left(name) > 0 && state_of(name) == TaskState::waiting)
      names.push_back(name);
  }
  return names;
}

std::set<std::size_t> QueuedJob::descendants(std::vector<std::size_t> positions) const {
  std::set<std::size_t> found;
  while (!positions.empty()) {
    const std::vector<std::size_t>& successors = definition_->successors[positions.back()];
    positions.pop_back();
    for (const std::size_t successor : successors) {
      if (found.insert(successor).second) positions.push_back(successor);
    }
  }
  return found;
}

QueuedJob::Names QueuedJob::copies_to_reopen(const Names& names) const {
  const std::set<std::string_view> wanted(names.begin(), names.end());
  Names copies;
  for (const auto& [copy, state] : unsuccessful_) {
    const bool named = wanted.contains(copy) || wanted.contains(model::base_name(copy));
    if (names.empty() ? state == TaskState::failed : named && state != TaskState::skipped)
      copies.push_back(copy);
  }
  if (copies.empty())
    throw InputError(names.empty()
                         ? fmt::format("the job {} has not ended yet, and none of its tasks has failed",
                                       in_quotes(job().name))
                         : "only a task that has failed or was cancelled can be retried");
  return copies;
}

QueuedJob::Names QueuedJob::reopen(const Names& names) {
  Names forgotten = copies_to_reopen(names);
  std::set<std::size_t> reopened;
  for (const std::string& copy : forgotten) reopened.insert(position_of(copy));
  const std::set<std::size_t> later = descendants({reopened.begin(), reopened.end()});
  for (const std::size_t position : reopened) {
    const model::Task& defined = job().tasks[position];
    if (!later.contains(position) && stages_[position].waits_left == 0 &&
        dependency_result(defined) != Result::success)
      throw InputError(fmt::format("{} waits for a task that has ended otherwise; retry that one too",
                                   in_quotes(defined.name)));
  }
  for (const std::size_t position : later) {
    const model::Task& defined = job().tasks[position];
    if (stages_[position].waits_left > 0) continue;  // it has neither started nor been skipped
    for (int copy = 0, count = model::copy_count(defined); copy < count; ++copy) {
      std::string name = model::copy_name(defined, copy);
      const TaskState state = state_of(name);
      if (state == TaskState::skipped) {
        forgotten.push_back(std::move(name));
      } else if (state != TaskState::waiting && state != TaskState::cancelled) {
        throw InputError(
            fmt::format("{} has started since; retry the whole job once it has ended", in_quotes(name)));
      }
    }
  }

  for (const std::string& copy : forgotten) forget_end(copy);
  reopened.insert(later.begin(), later.end());
  for (const std::size_t position : reopened) {
    stages_[position].result = Result::success;
    if (!std::exchange(stages_[position].ended, false)) continue;
    for (const std::size_t successor : definition_->successors[position]) ++stages_[successor].waits_left;
  }
  fatal_failure_ = false;
  for (const auto& [copy, state] : unsuccessful_) {
    fatal_failure_ |= state == TaskState::failed && !task(copy)->execution.may_fail;
    if (!reopened.contains(position_of(copy))) continue;
    Result& result = stages_[position_of(copy)].result;
    result = std::max(result, state == TaskState::failed ? Result::failure : Result::blocked);
  }
  ++revision_;
  return forgotten;
}

void QueuedJob::forget_end(const std::string& copy) {
  const TaskState state = unsuccessful_.extract(copy).mapped();
  --(state == TaskState::failed ? failed_ : skipped_);
  if (state == TaskState::cancelled) --cancelled_;
  const Run run = runs_.extract(copy).mapped();
  wasted_ += (run.end - run.start) * run.cores * static_cast<double>(run.nodes.size());
  retry_states_.erase(copy);
  ++stages_[position_of(copy)].copies_left;
}

}  // namespace blomers::queue
