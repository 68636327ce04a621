#include "scheduler/queue/job_dependencies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "planner/formats/job_options.hpp"
#include "planner/formats/jobs.hpp"
#include "scheduler/queue/stored_job.hpp"

namespace blomers::service {
namespace {

using JobCondition = model::JobDependency::On;
using Verdict = DependencyJudge::Verdict;

/// How far a job, or some of its tasks, have come.
struct Standing {
  bool started = false;
  bool ended = true;
  bool succeeded = true;
};

Verdict verdict_on(JobCondition condition, const Standing& standing) {
  if (condition == JobCondition::start)
    return standing.started || standing.ended ? Verdict::met : Verdict::pending;
  if (!standing.ended) return Verdict::pending;
  return condition == JobCondition::end || standing.succeeded == (condition == JobCondition::success)
             ? Verdict::met
             : Verdict::impossible;
}

/// Once the job has ended, a copy with no end of its own shares the job's.
Standing standing_of(const queue::QueuedJob& job, const queue::QueuedJob::Numbers& copies,
                     const std::optional<db::JobEnd>& end) {
  using enum queue::TaskState;
  Standing standing;
  for (const int number : copies) {
    queue::TaskState state = job.state_at(number);
    if (end && (state == waiting || state == running)) state = end->outcome == "done" ? done : cancelled;
    standing.started |= state != waiting;
    standing.ended &= state != waiting && state != running;
    standing.succeeded &= state == done;
  }
  return standing;
}

/// As `model::awaited_copies`, but with no name for each copy of a task. Empty for the whole job.
queue::QueuedJob::Numbers awaited_numbers(const queue::QueuedJob& job, const model::JobDependency& dependency,
                                          std::optional<int> index) {
  queue::QueuedJob::Numbers numbers;
  for (const model::Task& task : job.job().tasks) {
    if (!dependency.each || !index) break;
    if (!task.count || (!dependency.task.empty() && task.name != dependency.task)) continue;
    if (const auto number = job.number_of(fmt::format("{}[{}]", task.name, *index)))
      numbers.push_back(*number);
  }
  return numbers.empty() && !dependency.task.empty() ? job.numbers_of({dependency.task}) : numbers;
}

/// The latest earlier job of the same user and name that has not ended, or whose commands still run.
std::optional<queue::JobId> earlier_namesake(const queue::Queue& queue, const model::Job& job) {
  if (const queue::QueuedJob* other = queue.named(job.user, job.name, job.id)) return other->id();
  const auto& stopping = queue.stopping();
  for (auto other = std::reverse_iterator(stopping.lower_bound(job.id)); other != stopping.rend(); ++other) {
    if (other->second.job().name == job.name && other->second.job().user == job.user) return other->first;
  }
  return std::nullopt;
}

bool defines_task(const model::Job& job, const std::string& name) {
  return std::ranges::any_of(
      job.tasks, [&](const model::Task& task) { return task.name == name || model::copy_named(task, name); });
}

}  // namespace

DependencyJudge::Review DependencyJudge::review(const queue::QueuedJob& job) {
  const model::Job& defined = job.job();
  Review result;
  const Verdict whole = job.has_started() ? Verdict::met : judge_whole(defined, result.awaited.pending);
  result.awaited.whole = whole == Verdict::pending;
  if (whole != Verdict::impossible && std::ranges::none_of(defined.after_jobs, &model::JobDependency::each))
    return result;

  std::optional<Verdict> of_all;
  if (has_untouched_counterparts(defined)) of_all = Verdict::pending;
  if (whole == Verdict::impossible) of_all = whole;
  for (std::size_t position = 0; position < defined.tasks.size(); ++position) {
    const model::Task& task = defined.tasks[position];
    const queue::JobDefinition::TaskFacts& facts = job.definition().facts(position);
    for (int copy = 0; copy < facts.copies; ++copy) {
      if (job.state_at(facts.first_number + copy) != queue::TaskState::waiting) continue;
      const std::optional<int> index =
          task.count ? std::optional(model::copy_index(task, copy)) : std::nullopt;
      const Verdict own = of_all ? *of_all : judge_copy(defined, index);
      if (own != Verdict::met)
        (own == Verdict::pending ? result.awaiting : result.impossible).push_back(facts.first_number + copy);
    }
  }
  for (const model::JobDependency& dependency : defined.after_jobs) {
    if (dependency.each && judge({.job = dependency.job, .on = JobCondition::end}) == Verdict::pending)
      result.awaited.pending.push_back(dependency);
  }
  return result;
}

/// Then every copy waits, and none need be judged.
bool DependencyJudge::has_untouched_counterparts(const model::Job& job) const {
  return std::ranges::all_of(job.after_jobs, [this](const model::JobDependency& dependency) {
    const queue::QueuedJob* const other = queue_.find(dependency.job);
    return !dependency.each || (other != nullptr && !other->has_started() && other->skipped() == 0);
  });
}

Verdict DependencyJudge::judge_whole(const model::Job& job, std::vector<model::JobDependency>& pending) {
  Verdict whole = job.after_any && !job.after_jobs.empty() ? Verdict::impossible : Verdict::met;
  for (const model::JobDependency& dependency : job.after_jobs) {
    if (dependency.each) continue;
    const Verdict one = judge(dependency);
    whole = job.after_any ? std::min(whole, one) : std::max(whole, one);
    if (one == Verdict::pending) pending.push_back(dependency);
  }
  if (whole != Verdict::pending) pending.clear();
  const std::optional<queue::JobId> namesake = job.singleton ? earlier_namesake(queue_, job) : std::nullopt;
  if (!namesake) return whole;
  pending.push_back({.job = *namesake, .on = JobCondition::end});
  return std::max(whole, Verdict::pending);
}

Verdict DependencyJudge::judge_copy(const model::Job& job, std::optional<int> index) {
  Verdict worst = Verdict::met;
  for (const model::JobDependency& dependency : job.after_jobs) {
    if (dependency.each) worst = std::max(worst, judge(dependency, index));
  }
  return worst;
}

Verdict DependencyJudge::judge(const model::JobDependency& dependency, std::optional<int> index) {
  const queue::QueuedJob* const queued = queue_.find(dependency.job);
  const auto [entry, added] = others_.try_emplace(dependency.job);
  OtherJob& other = entry->second;
  if (added && queued == nullptr) other.row = journal_.find(dependency.job);
  if (queued == nullptr && !other.row) return Verdict::met;
  // The processes of a cancelled job may still be writing its files.
  const std::optional<db::JobEnd> end =
      other.row && !queue_.stopping().contains(dependency.job) ? other.row->end : std::nullopt;

  if (dependency.each || !dependency.task.empty()) {
    const queue::QueuedJob* const job = queued != nullptr ? queued : tasks_of(other);
    const auto copies =
        job != nullptr ? awaited_numbers(*job, dependency, index) : queue::QueuedJob::Numbers();
    if (!copies.empty()) return verdict_on(dependency.on, standing_of(*job, copies, end));
  }
  return verdict_on(dependency.on, {.started = queued != nullptr && queued->has_started(),
                                    .ended = end.has_value(),
                                    .succeeded = end && end->outcome == "done"});
}

/// Null if its record cannot be read.
const queue::QueuedJob* DependencyJudge::tasks_of(OtherJob& other) const {
  if (!std::exchange(other.was_read, true))
    log::failures_of([&] { other.stored = read_stored_job(journal_, other.row.value(), Timestamp::max()); });
  return other.stored ? &*other.stored : nullptr;
}

std::optional<model::JobDependency> DependencyJudge::obstacle_of(const model::Job& job) {
  std::vector<model::JobDependency> pending;
  if (judge_whole(job, pending) != Verdict::impossible) return std::nullopt;
  return *std::ranges::find_if(job.after_jobs, [this](const model::JobDependency& dependency) {
    return !dependency.each && judge(dependency) == Verdict::impossible;
  });
}

std::string DependencyJudge::describe(const model::JobDependency& dependency) const {
  const std::optional<db::JobRow> row = journal_.find(dependency.job);
  return fmt::format(
      "the {} of {}job {}{}{}", formats::job_condition_names.at(static_cast<std::size_t>(dependency.on)),
      dependency.task.empty() ? "" : fmt::format("task {} of ", in_quotes(dependency.task)), dependency.job,
      row ? " " + in_quotes(row->name) : "", dependency.each ? ", copy by copy" : "");
}

void resolve_dependencies(model::Job& job, queue::JobId own_id, const db::JobJournal& journal) {
  for (model::JobDependency& dependency : job.after_jobs) {
    const std::optional<db::JobRow> other =
        dependency.job != 0 ? journal.find(dependency.job) : journal.latest_named(job.user, dependency.name);
    const auto refuse = [&](std::string_view cause) {
      throw InputError(fmt::format(
          "the job {} waits for the job {}, {}", in_quotes(job.name),
          dependency.job != 0 ? std::to_string(dependency.job) : in_quotes(dependency.name), cause));
    };
    if (!other)
      refuse(R"(which is not known; it must be submitted first, and "blomers jobs" lists those that were)");
    if (own_id != 0 && other->id >= own_id) refuse("which was not submitted before it");
    if (!dependency.task.empty() &&
        !defines_task(formats::job_from_json(parse_json(journal.definition(other->id))), dependency.task))
      refuse("which has no task " + in_quotes(dependency.task));
    dependency.job = other->id;
    dependency.name.clear();
  }
}

}  // namespace blomers::service
