#include "scheduler/queue/state/jobs/queued_job.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace blomers::queue {
namespace {

Seconds core_time_of(const Run& run, Timestamp now) {
  return std::max(Seconds{0}, std::min(run.end, now) - run.start) * run.cores *
         static_cast<double>(run.nodes.size());
}

}  // namespace

std::string_view name_of(TaskState state) {
  constexpr std::array<std::string_view, 6> names{"waiting", "running", "done",
                                                  "failed",  "skipped", "cancelled"};
  return names[static_cast<std::size_t>(state)];
}

Bytes scaled_memory(Bytes memory, const RetryState& retry_state) {
  if (retry_state.memory_factor == 1) return memory;
  return {static_cast<std::int64_t>(
      std::min(static_cast<double>(memory.count) * retry_state.memory_factor, 1e17))};
}

QueuedJob::QueuedJob(JobId id, model::Job job, Timestamp submitted) : id_(id), submitted_(submitted) {
  define(std::move(job));
}

void QueuedJob::define(model::Job job) {
  job.id = id_;
  const auto definition = std::make_shared<Definition>(Definition{std::move(job)});
  const std::vector<model::Task>& tasks = definition->job.tasks;
  for (const model::Task& task : tasks) {
    definition->positions[task.name] = stages_.size();
    stages_.push_back({model::copy_count(task), static_cast<int>(task.after.size())});
    definition->task_count += stages_.back().copies_left;
    definition->has_commands |= !task.command.empty();
  }
  definition->successors.resize(tasks.size());
  for (std::size_t position = 0; position < tasks.size(); ++position) {
    for (const model::Dependency& before : tasks[position].after)
      definition->successors[definition->positions.at(before.task)].push_back(position);
  }
  definition_ = definition;
}

void QueuedJob::redefine(model::Job job) {
  for (model::Task& changed : job.tasks) {
    const model::Task* before = task(changed.name);
    if (before != nullptr && before->count == changed.count && before->sweep == changed.sweep)
      changed.input_sizes = before->input_sizes;
  }
  for (const std::string& copy : running_) count_holdings(copy, -1);
  const std::shared_ptr<const Definition> earlier = definition_;
  const std::vector<Stage> earlier_stages = std::exchange(stages_, {});
  define(std::move(job));
  for (const auto& [name, position] : definition_->positions) {
    const auto found = earlier->positions.find(name);
    if (found == earlier->positions.end()) continue;
    const Stage& before = earlier_stages[found->second];
    stages_[position].copies_left -=
        model::copy_count(earlier->job.tasks[found->second]) - before.copies_left;
    stages_[position].result = before.result;
    stages_[position].ended = before.ended && stages_[position].copies_left == 0;
  }
  for (std::size_t position = 0; position < stages_.size(); ++position) {
    if (!stages_[position].ended) continue;
    for (const std::size_t successor : definition_->successors[position]) --stages_[successor].waits_left;
  }
  for (const std::string& copy : running_) count_holdings(copy, 1);
  ++revision_;
}

std::size_t QueuedJob::position_of(std::string_view copy) const {
  return definition_->positions.at(model::base_name(copy));
}

const model::Task* QueuedJob::task(std::string_view copy) const {
  const auto found = definition_->positions.find(model::base_name(copy));
  return found != definition_->positions.end() ? &job().tasks[found->second] : nullptr;
}

bool QueuedJob::ready(const std::string& copy) const {
  return !is_held(copy) && task(copy) != nullptr && stages_[position_of(copy)].waits_left == 0 &&
         !runs_.contains(copy) && !awaits_jobs(copy);
}

TaskState QueuedJob::state_of(const std::string& copy) const {
  if (running_.contains(copy)) return TaskState::running;
  if (const auto found = unsuccessful_.find(copy); found != unsuccessful_.end()) return found->second;
  return runs_.contains(copy) ? TaskState::done : TaskState::waiting;
}

QueuedJob::Names QueuedJob::record(const std::string& copy, Run run) {
  if (run.state == Run::State::done) return end(copy, std::move(run), Result::success);
  count_holdings(copy, -1);
  running_.insert(copy);
  runs_[copy] = std::move(run);
  count_holdings(copy, 1);
  return {};
}

void QueuedJob::count_holdings(const std::string& copy, int times) {
  if (!running_.contains(copy) || released_.contains(copy)) return;
  const Run& run = runs_.at(copy);
  holdings_.add(run.nodes, demand_of(*this, copy, run.cores), times);
}

/// False if it was not running.
bool QueuedJob::stop_running(const std::string& copy) {
  count_holdings(copy, -1);
  released_.erase(copy);
  measured_.erase(copy);
  return running_.erase(copy) > 0;
}

QueuedJob::Names QueuedJob::fail(const std::string& copy, Run run) {
  run.state = Run::State::done;
  fatal_failure_ |= !task(copy)->execution.may_fail;
  return end(copy, std::move(run), Result::failure);
}

QueuedJob::Names QueuedJob::abandon(const std::string& copy, Run run) {
  // When a journal is replayed, it may have been skipped already.
  if (runs_.contains(copy) && !running_.contains(copy)) return {};
  run.state = Run::State::done;
  return end(copy, std::move(run), Result::blocked);
}

QueuedJob::Names QueuedJob::end(const std::string& copy, Run run, Result result) {
  const Timestamp when = run.end;
  const bool was_running = stop_running(copy);
  const bool fresh = runs_.insert_or_assign(copy, std::move(run)).second;
  if (!was_running && !fresh) return {};
  cancelling_.erase(copy);
  stop_awaiting(copy);
  ++(result == Result::success ? done_ : result == Result::failure ? failed_ : skipped_);
  if (result == Result::blocked) ++cancelled_;
  if (result != Result::success)
    unsuccessful_[copy] = result == Result::failure ? TaskState::failed : TaskState::cancelled;
  Stage& stage = stages_[position_of(copy)];
  stage.result = std::max(stage.result, result);
  if (--stage.copies_left > 0 || stage.waits_left > 0) return {};
  return end_stage(position_of(copy), when);
}

QueuedJob::Names QueuedJob::end_stage(std::size_t position, Timestamp when) {
  Names skipped;
  for (std::vector<std::size_t> ended{position}; !ended.empty();) {
    stages_[ended.back()].ended = true;
    const std::vector<std::size_t>& successors = definition_->successors[ended.back()];
    ended.pop_back();
    for (const std::size_t successor : successors) {
      Stage& stage = stages_[successor];
      if (--stage.waits_left > 0 || stage.ended) continue;
      const Result outcome = dependency_result(job().tasks[successor]);
      if (outcome != Result::success && stage.copies_left > 0) skip(successor, outcome, when, skipped);
      if (stage.copies_left == 0) ended.push_back(successor);
    }
  }
  return skipped;
}

/// Success if the task is to run, now that all that it waits for has ended.
QueuedJob::Result QueuedJob::dependency_result(const model::Task& task) const {
  using On = model::Dependency::On;
  Result worst = Result::success;
  for (const auto& [name, data, on] : task.after) {
    const Result result = stages_[definition_->positions.at(name)].result;
    const bool met = on == On::end || (on == On::failure && result == Result::failure) ||
                     (on != On::failure && result == Result::success) ||
                     (on == On::no_failure && result == Result::passed);
    if (!met) worst = std::max(worst, result >= Result::failure ? Result::blocked : Result::passed);
  }
  return worst;
}

void QueuedJob::skip(std::size_t position, Result result, Timestamp when, Names& skipped) {
  Stage& stage = stages_[position];
  stage.result = std::max(stage.result, result);
  const model::Task& skipped_task = job().tasks[position];
  for (int copy = 0, count = model::copy_count(skipped_task); copy < count; ++copy) {
    std::string name = model::copy_name(skipped_task, copy);
    if (!runs_.try_emplace(name, Run{Run::State::done, {}, 0, when, when}).second) continue;
    unsuccessful_[name] = TaskState::skipped;
    stop_awaiting(name);
    skipped.push_back(std::move(name));
    --stage.copies_left;
    ++skipped_;
  }
}

void QueuedJob::requeue(const std::string& copy, const RetryState& retry_state, Timestamp now) {
  if (stop_running(copy)) wasted_ += core_time_of(runs_.extract(copy).mapped(), now);
  retry_states_[copy] = retry_state;
  backoff_end_ = std::max(backoff_end_, retry_state.not_before);
}

void QueuedJob::forget_run(const std::string& copy) {
  if (stop_running(copy)) runs_.erase(copy);
}

void QueuedJob::set_released(const std::string& copy, bool released) {
  if (!running_.contains(copy)) return;
  count_holdings(copy, -1);
  released_.erase(copy);
  if (released) released_.insert(copy);
  count_holdings(copy, 1);
}

void QueuedJob::keep_only_stopping(Timestamp now) {
  for (const std::string& copy : std::set(running_)) {
    const model::Task& defined = *task(copy);
    runs_.at(copy).end = now + defined.execution.grace;
    if (defined.command.empty()) forget_run(copy);
  }
  const auto has_no_process = [this](const auto& entry) { return !running_.contains(entry.first); };
  std::erase_if(runs_, has_no_process);
  std::erase_if(retry_states_, has_no_process);
}

void QueuedJob::follow_clock(Seconds step) {
  for (auto& [copy, retry_state] : retry_states_) retry_state.not_before += step;
  for (auto& [node, until] : avoided_until_) until += step;
  backoff_end_ += step;
  // A step forward may be the end of a suspend, through which the tasks have really run.
  if (step > Seconds{0}) return;
  for (auto& [copy, run] : runs_) {
    run.start += step;
    run.end += step;
  }
}

void QueuedJob::raise_memory(const model::Task& task, Bytes memory) {
  if (std::max(memory, task.memory) == memory_of(task)) return;
  for (const std::string& copy : running_) count_holdings(copy, -1);
  raised_memory_[task.name] = memory;
  for (const std::string& copy : running_) count_holdings(copy, 1);
}

Bytes QueuedJob::memory_of(const model::Task& task) const {
  const auto raised = raised_memory_.find(task.name);
  return raised != raised_memory_.end() ? std::max(raised->second, task.memory) : task.memory;
}

RetryState QueuedJob::retry_state(const std::string& copy) const {
  const auto found = retry_states_.find(copy);
  return found != retry_states_.end() ? found->second : RetryState{};
}

std::set<std::string> QueuedJob::avoided_nodes(Timestamp now) const {
  std::set<std::string> nodes;
  for (const auto& [node, until] : avoided_until_) {
    if (now < until) nodes.insert(node);
  }
  return nodes;
}

Seconds QueuedJob::core_time(Timestamp now) const {
  Seconds total = wasted_;
  for (const auto& [copy, run] : runs_) total += core_time_of(run, now);
  return total;
}

Demand demand_of(const QueuedJob& job, const std::string& copy, int cores) {
  const model::Task& task = *job.task(copy);
  const Bytes memory = std::max(job.memory_of(task), scaled_memory(task.memory, job.retry_state(copy)));
  Demand demand{{cores, memory, task.disk}};
  for (const model::Requirement& need : task.needs) {
    // GPUs that are shared are counted by their memory, where they are handed out.
    if (need.kind == model::Requirement::Kind::resource && !need.gpu.shared)
      demand.resources[need.names.front()] += need.amount;
  }
  return demand;
}

}  // namespace blomers::queue
