#include "scheduler/queue/state/adjusted_job.hpp"

#include <algorithm>

#include "planner/model/conversion/matching.hpp"
#include "planner/model/limits.hpp"

namespace blomers::queue {
namespace {

using Kind = model::Requirement::Kind;

/// What the scheduler has only assumed must not leave a task unplaced: neither memory that it did not ask
/// for, nor a run time as long as its limit.
void keep_placeable(const QueuedJob& job, const model::Pool& pool, model::Job& planned) {
  std::optional<model::Matcher> matcher;
  for (model::Task& task : planned.tasks) {
    const model::Task& defined = *job.task(task.name);
    const bool at_limit = !task.estimate_given && task.estimate == task.execution.time_limit;
    if (task.memory == defined.memory && !at_limit) continue;
    if (!matcher) matcher.emplace(pool);
    Bytes most = defined.memory;
    Seconds longest{0};
    for (const model::Index index : matcher->fitting_nodes(defined, planned.user, Seconds{0})) {
      const model::Node& node = pool.nodes[index];
      most = std::max(most, model::offered(node).memory);
      longest = std::max(longest, node.rules.hours.longest() * node.speed * 0.95);
    }
    task.memory = std::min(task.memory, most);
    if (at_limit && longest > Seconds{0}) task.estimate = std::min(task.estimate, longest);
  }
}

/// The copies of a task are planned alike, so all get the most that any needs, as far as a node has it.
void grow_memory(const QueuedJob& job, const model::Pool& pool, model::Job& planned) {
  std::map<std::string_view, Bytes> wanted;  // by task
  for (const auto& [copy, retry_state] : job.retry_states()) {
    if (retry_state.memory_factor == 1 || !job.is_waiting(copy)) continue;
    Bytes& memory = wanted[model::base_name(copy)];
    memory = std::max(memory, scaled_memory(job.task(copy)->memory, retry_state));
  }
  if (wanted.empty()) return;
  Bytes most;
  for (const model::Node& node : pool.nodes) most = std::max(most, model::offered(node).memory);
  for (model::Task& task : planned.tasks) {
    if (const auto found = wanted.find(task.name); found != wanted.end())
      task.memory = std::max(task.memory, std::min(most, found->second));
  }
}

/// Memory that was raised past a quota would leave a task unplaced that its user asked for rightly.
void keep_memory_within_quotas(const QueuedJob& job, const model::Pool& pool, model::Job& planned) {
  for (const model::Quota* const quota : model::quotas_of(pool.quotas, planned.user)) {
    for (std::size_t at = 0; quota->memory && at < planned.tasks.size(); ++at) {
      model::Task& task = planned.tasks[at];
      const Bytes most{quota->memory->count / task.nodes};
      task.memory = std::min(task.memory, std::max(most, job.task(task.name)->memory));
    }
  }
}

void exclude_nodes(const std::set<std::string>& avoided_nodes, const model::Pool& pool, model::Job& planned) {
  if (avoided_nodes.empty()) return;
  model::Matcher matcher(pool);
  for (model::Task& task : planned.tasks) {
    model::Requirement others{Kind::node};
    for (const model::Index node : matcher.fitting_nodes(task, planned.user, Seconds{0})) {
      if (!avoided_nodes.contains(pool.nodes[node].name)) others.names.push_back(pool.nodes[node].name);
    }
    if (std::ssize(others.names) >= task.nodes) task.needs.push_back(std::move(others));
  }
}

/// A file that is small, or of unknown size, should not affect the plan.
bool is_worth_locality(const model::File& file) {
  return file.size >= mebibytes(1) && !file.path.starts_with('/') &&
         file.path.find("${") == std::string::npos;
}

void prefer_nodes_with_files(const QueuedJob& job, model::Job& planned) {
  const auto reads_such = [](const model::Task& task) {
    return std::ranges::any_of(task.execution.reads, is_worth_locality);
  };
  if (std::ranges::none_of(planned.tasks, reads_such)) return;
  std::map<std::string_view, std::set<std::string>> holders;
  const auto note = [&](const model::Task& task, const std::string& node) {
    for (const model::File& file : task.execution.reads) holders[file.path].insert(node);
    for (const model::File& file : task.execution.writes) holders[file.path].insert(node);
  };
  for (const auto& [copy, run] : job.runs()) note(*job.task(copy), run.nodes.front());
  for (const QueuedJob::Output& output : job.outputs())
    note(job.job().tasks[job.definition().position_at(output.number)], output.node);
  for (model::Task& task : planned.tasks) {
    if (!reads_such(task)) continue;
    const auto weight = [](const model::File& file) { return is_worth_locality(file) ? file.size : Bytes{}; };
    const auto nodes = holders.find(std::ranges::max_element(task.execution.reads, {}, weight)->path);
    if (nodes != holders.end())
      task.prefers.push_back({Kind::node, {nodes->second.begin(), nodes->second.end()}});
  }
}

}  // namespace

void adjust_for_planning(const QueuedJob& job, const model::Pool& pool, Timestamp now, model::Job& planned) {
  keep_placeable(job, pool, planned);
  grow_memory(job, pool, planned);
  keep_memory_within_quotas(job, pool, planned);
  exclude_nodes(job.avoided_nodes(now), pool, planned);
  prefer_nodes_with_files(job, planned);
}

void follow_estimates(const Schedule& schedule, Queue& queue) {
  for (const model::Job& planned : schedule.jobs) {
    QueuedJob* job = queue.find(planned.id);
    if (job == nullptr || !job->has_commands()) continue;
    for (const model::Task& task : planned.tasks) {
      if (const model::Task* defined = job->task(task.name)) job->raise_memory(*defined, task.memory);
    }
  }
  for (const model::PlacedTask& placed : schedule.plan.placements) {
    QueuedJob* job = placed.running ? queue.find(placed.job_id) : nullptr;
    if (job == nullptr || !job->running_tasks().contains(placed.task) ||
        job->task(placed.task)->command.empty())
      continue;
    // It may be another attempt by now.
    const Seconds moved = job->runs().at(placed.task).start - (schedule.plan.origin + Seconds{placed.start});
    if (std::chrono::abs(moved) < Seconds{0.001})
      job->set_expected_end(placed.task, schedule.plan.origin + Seconds{placed.end});
  }
}

}  // namespace blomers::queue
