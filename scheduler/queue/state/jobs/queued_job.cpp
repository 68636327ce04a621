#include "scheduler/queue/state/jobs/queued_job.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace blomers::queue {
namespace {

/// Each plan copies them.
constexpr std::size_t most_outputs = 20'000;

Seconds core_time_of(const Run& run, Timestamp now) {
  return std::max(Seconds{0}, std::min(run.end, now) - run.start) * run.cores *
         static_cast<double>(run.nodes.size());
}

std::shared_ptr<const JobDefinition> define(JobId id, model::Job job) {
  job.id = id;
  return std::make_shared<const JobDefinition>(std::move(job));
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

const QueuedJob::Progress QueuedJob::no_progress{};

QueuedJob::QueuedJob(JobId id, model::Job job, Timestamp submitted)
    : id_(id), definition_(define(id, std::move(job))), submitted_(submitted) {}

QueuedJob::Progress& QueuedJob::changing() {
  if (progress_) return *progress_;
  progress_ = OwnProgress(Progress{});
  reset_tasks();
  return *progress_;
}

QueuedJob::Stage QueuedJob::new_stage(std::size_t position) const {
  return {definition_->facts(position).copies, static_cast<int>(job().tasks[position].after.size())};
}

void QueuedJob::reset_tasks() {
  progress_->states.assign(task_count(), TaskState::waiting);
  progress_->awaiting.assign(task_count(), false);
  progress_->awaiting_count = 0;
  progress_->outputs.clear();
  progress_->stages.clear();
  for (std::size_t position = 0; position < job().tasks.size(); ++position)
    progress_->stages.push_back(new_stage(position));
}

void QueuedJob::redefine(model::Job job) {
  for (model::Task& changed : job.tasks) {
    const model::Task* before = task(changed.name);
    if (before != nullptr && before->count == changed.count && before->sweep == changed.sweep)
      changed.input_sizes = before->input_sizes;
  }
  for (const std::string& copy : running_tasks()) count_holdings(copy, -1);
  const std::shared_ptr<const JobDefinition> earlier =
      std::exchange(definition_, define(id_, std::move(job)));
  if (progress_) carry_over(*earlier, Progress(*progress_));
  for (const std::string& copy : running_tasks()) count_holdings(copy, 1);
  ++revision_;
}

/// Renumbers the progress that was made by the `earlier` definition.
void QueuedJob::carry_over(const JobDefinition& earlier, const Progress& before) {
  reset_tasks();
  Progress& now = *progress_;
  for (std::size_t position = 0; position < now.stages.size(); ++position) {
    const std::optional<std::size_t> old_position = earlier.position_of(job().tasks[position].name);
    if (!old_position) continue;
    const JobDefinition::TaskFacts& from = earlier.facts(*old_position);
    const JobDefinition::TaskFacts& to = definition_->facts(position);
    for (int copy = 0; copy < std::min(from.copies, to.copies); ++copy) {
      now.states[to.first_number + copy] = before.states[from.first_number + copy];
      now.awaiting[to.first_number + copy] = before.awaiting[from.first_number + copy];
      now.awaiting_count += before.awaiting[from.first_number + copy] ? 1 : 0;
    }
    const Stage& old_stage = before.stages[*old_position];
    Stage& kept = now.stages[position];
    kept.copies_left -= from.copies - old_stage.copies_left;
    kept.running = old_stage.running;
    kept.result = old_stage.result;
    kept.ended = old_stage.ended && kept.copies_left == 0;
    if (!kept.ended) continue;
    for (const std::size_t successor : to.successors) --now.stages[successor].waits_left;
  }
  for (const Output& output : before.outputs) {
    if (const std::optional<int> number = number_of(earlier.name_at(output.number)))
      now.outputs.push_back({*number, output.node, output.end});
  }
}

const model::Task* QueuedJob::task(std::string_view copy) const {
  const std::optional<std::size_t> position = definition_->position_of(copy);
  return position ? &job().tasks[*position] : nullptr;
}

QueuedJob::Numbers QueuedJob::numbers_of(const Names& names) const {
  Numbers numbers;
  for (const std::string& name : std::set(names.begin(), names.end())) {
    const std::optional<std::size_t> position = definition_->position_of(name);
    if (position && job().tasks[*position].name == name) {
      const JobDefinition::TaskFacts& facts = definition_->facts(*position);
      for (int copy = 0; copy < facts.copies; ++copy) numbers.push_back(facts.first_number + copy);
    } else if (const std::optional<int> number = number_of(name)) {
      numbers.push_back(*number);
    }
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

bool QueuedJob::ready(const std::string& copy) const {
  const std::optional<int> number = is_held(copy) ? std::nullopt : number_of(copy);
  return number && state_at(*number) == TaskState::waiting && !awaits_jobs(*number) &&
         waits_left(definition_->position_at(*number)) == 0;
}

TaskState QueuedJob::state_of(const std::string& copy) const {
  const std::optional<int> number = progress_ ? number_of(copy) : std::nullopt;
  return number ? state_at(*number) : TaskState::waiting;
}

const QueuedJob::Awaited& QueuedJob::awaited() const {
  static const Awaited nothing;
  return awaited_ ? *awaited_ : nothing;
}

void QueuedJob::set_awaited(Awaited awaited, const Numbers& copies) {
  awaited_ = std::make_shared<const Awaited>(std::move(awaited));
  if (copies.empty() && progress().awaiting_count == 0) return;
  changing().awaiting.assign(task_count(), false);
  for (const int number : copies) progress_->awaiting[number] = true;
  progress_->awaiting_count = static_cast<int>(copies.size());
}

void QueuedJob::stop_awaiting(int number) {
  if (!awaits_by_copy(number)) return;
  progress_->awaiting[number] = false;
  --progress_->awaiting_count;
}

QueuedJob::Numbers QueuedJob::record(const std::string& copy, Run run) {
  if (run.state == Run::State::done) return end(copy, run, Result::success);
  const int number = number_of(copy).value();
  Progress& now = changing();
  if (now.states[number] == TaskState::waiting) {
    now.states[number] = TaskState::running;
    ++now.stages[definition_->position_at(number)].running;
  }
  if (now.states[number] != TaskState::running) return {};
  count_holdings(copy, -1);
  now.running.insert(copy);
  now.runs[copy] = std::move(run);
  count_holdings(copy, 1);
  return {};
}

void QueuedJob::count_holdings(const std::string& copy, int times) {
  if (!running_tasks().contains(copy) || released_tasks().contains(copy)) return;
  const Run& run = runs().at(copy);
  progress_->holdings.add(run.nodes, demand_of(*this, copy, run.cores), times);
}

/// Makes it wait, and gives its run. Nothing if it was not running.
std::optional<Run> QueuedJob::stop_running(const std::string& copy) {
  if (!running_tasks().contains(copy)) return std::nullopt;
  count_holdings(copy, -1);
  const int number = number_of(copy).value();
  progress_->states[number] = TaskState::waiting;
  --progress_->stages[definition_->position_at(number)].running;
  progress_->released.erase(copy);
  progress_->measured.erase(copy);
  Run run = std::move(progress_->runs.extract(copy).mapped());
  progress_->running.erase(copy);
  return run;
}

QueuedJob::Numbers QueuedJob::fail(const std::string& copy, const Run& run) {
  changing().fatal_failure |= !task(copy)->execution.may_fail;
  return end(copy, run, Result::failure);
}

QueuedJob::Numbers QueuedJob::abandon(const std::string& copy, const Run& run) {
  return end(copy, run, Result::blocked);
}

QueuedJob::Numbers QueuedJob::abandon(int number) {
  if (!retry_states().empty() || !cancelling().empty()) {
    const std::string copy = name_at(number);
    progress_->retry_states.erase(copy);
    progress_->cancelling.erase(copy);
  }
  return end(number, Result::blocked);
}

QueuedJob::Numbers QueuedJob::end(const std::string& copy, const Run& run, Result result) {
  const int number = number_of(copy).value();
  Progress& now = changing();
  // When a journal is replayed, it may have been skipped already.
  if (now.states[number] > TaskState::running) return {};
  now.spent += core_time_of(run, run.end);
  const std::size_t position = definition_->position_at(number);
  const model::Execution& execution = job().tasks[position].execution;
  const bool leaves_output = !definition_->facts(position).successors.empty() || !execution.reads.empty() ||
                             !execution.writes.empty();
  if (leaves_output && !run.nodes.empty() && now.outputs.size() < most_outputs)
    now.outputs.push_back({number, run.nodes.front(), run.end});
  stop_running(copy);
  now.cancelling.erase(copy);
  now.retry_states.erase(copy);
  return end(number, result);
}

/// Of a task that is not running.
QueuedJob::Numbers QueuedJob::end(int number, Result result) {
  Progress& now = changing();
  stop_awaiting(number);
  ++(result == Result::success ? now.done : result == Result::failure ? now.failed : now.skipped);
  if (result == Result::blocked) ++now.cancelled;
  now.states[number] = result == Result::success   ? TaskState::done
                       : result == Result::failure ? TaskState::failed
                                                   : TaskState::cancelled;
  const std::size_t position = definition_->position_at(number);
  Stage& own = now.stages[position];
  own.result = std::max(own.result, result);
  --own.copies_left;
  return own.copies_left > 0 || own.waits_left > 0 ? Numbers() : end_stage(position);
}

QueuedJob::Numbers QueuedJob::end_stage(std::size_t position) {
  Numbers skipped;
  for (std::vector<std::size_t> ended{position}; !ended.empty();) {
    progress_->stages[ended.back()].ended = true;
    const std::vector<std::size_t>& successors = definition_->facts(ended.back()).successors;
    ended.pop_back();
    for (const std::size_t successor : successors) {
      Stage& next = progress_->stages[successor];
      --next.waits_left;
      if (next.waits_left > 0 || next.ended) continue;
      const Result outcome = dependency_result(job().tasks[successor]);
      if (outcome != Result::success && next.copies_left > 0) skip(successor, outcome, skipped);
      if (next.copies_left == 0) ended.push_back(successor);
    }
  }
  return skipped;
}

/// Success if the task is to run, now that all that it waits for has ended.
QueuedJob::Result QueuedJob::dependency_result(const model::Task& task) const {
  using On = model::Dependency::On;
  Result worst = Result::success;
  for (const auto& [name, data, on] : task.after) {
    const Result result = stage(definition_->position_of(name).value()).result;
    const bool met = on == On::end || (on == On::failure && result == Result::failure) ||
                     (on != On::failure && result == Result::success) ||
                     (on == On::no_failure && result == Result::passed);
    if (!met) worst = std::max(worst, result >= Result::failure ? Result::blocked : Result::passed);
  }
  return worst;
}

void QueuedJob::skip(std::size_t position, Result result, Numbers& skipped) {
  Stage& own = progress_->stages[position];
  own.result = std::max(own.result, result);
  const JobDefinition::TaskFacts& facts = definition_->facts(position);
  for (int number = facts.first_number; number < facts.first_number + facts.copies; ++number) {
    if (progress_->states[number] != TaskState::waiting) continue;
    progress_->states[number] = TaskState::skipped;
    stop_awaiting(number);
    skipped.push_back(number);
    --own.copies_left;
    ++progress_->skipped;
  }
}

void QueuedJob::requeue(const std::string& copy, const RetryState& retry_state, Timestamp now) {
  Progress& own = changing();
  if (const std::optional<Run> run = stop_running(copy)) own.spent += core_time_of(*run, now);
  own.retry_states[copy] = retry_state;
  own.has_retried = true;
  own.backoff_end = std::max(own.backoff_end, retry_state.not_before);
}

void QueuedJob::set_released(const std::string& copy, bool released) {
  if (!running_tasks().contains(copy)) return;
  count_holdings(copy, -1);
  progress_->released.erase(copy);
  if (released) progress_->released.insert(copy);
  count_holdings(copy, 1);
}

void QueuedJob::keep_only_stopping(Timestamp now) {
  for (const std::string& copy : std::set(running_tasks())) {
    const model::Task& defined = *task(copy);
    set_expected_end(copy, now + defined.execution.grace);
    if (defined.command.empty()) forget_run(copy);
  }
  const auto has_no_process = [this](const auto& entry) { return !running_tasks().contains(entry.first); };
  std::erase_if(changing().retry_states, has_no_process);
}

void QueuedJob::follow_clock(Seconds step) {
  if (!progress_) return;
  for (auto& [copy, retry_state] : progress_->retry_states) retry_state.not_before += step;
  for (auto& [node, until] : progress_->avoided_until) until += step;
  progress_->backoff_end += step;
  // A step forward may be the end of a suspend, through which the tasks have really run.
  if (step > Seconds{0}) return;
  for (auto& [copy, run] : progress_->runs) {
    run.start += step;
    run.end += step;
  }
}

void QueuedJob::raise_memory(const model::Task& task, Bytes memory) {
  if (std::max(memory, task.memory) == memory_of(task)) return;
  for (const std::string& copy : running_tasks()) count_holdings(copy, -1);
  changing().raised_memory[task.name] = memory;
  for (const std::string& copy : running_tasks()) count_holdings(copy, 1);
}

Bytes QueuedJob::memory_of(const model::Task& task) const {
  const auto raised = progress().raised_memory.find(task.name);
  return raised != progress().raised_memory.end() ? std::max(raised->second, task.memory) : task.memory;
}

RetryState QueuedJob::retry_state(const std::string& copy) const {
  const auto found = retry_states().find(copy);
  return found != retry_states().end() ? found->second : RetryState{};
}

std::set<std::string> QueuedJob::avoided_nodes(Timestamp now) const {
  std::set<std::string> nodes;
  for (const auto& [node, until] : progress().avoided_until) {
    if (now < until) nodes.insert(node);
  }
  return nodes;
}

Seconds QueuedJob::core_time(Timestamp now) const {
  Seconds total = progress().spent;
  for (const auto& [copy, run] : runs()) total += core_time_of(run, now);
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
