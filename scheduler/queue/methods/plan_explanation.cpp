#include "scheduler/queue/methods/plan_explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/explain/expected_end.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "scheduler/queue/coarse/backlog.hpp"
#include "scheduler/queue/state/window.hpp"

namespace blomers::service {
namespace {

/// Matches one copy of each kind of waiting task against the pool.
std::vector<explain::Finding> obstacles_of(const queue::QueuedJob& job, const model::Pool& pool,
                                           Timestamp now) {
  queue::Window::Entry entry;
  std::set<std::uint64_t> kinds;
  for (std::size_t position = 0; position < job.job().tasks.size(); ++position) {
    if (job.copies_waiting(position) > 0 && kinds.insert(job.definition().facts(position).demand_kind).second)
      entry.parts.push_back({position, {0}});
  }
  std::vector<model::Job> sample{queue::excerpt_of(job, entry)};
  queue::narrow_copies(job, entry, sample.front());
  const model::PlanRecord outline = model::make_problem(sample, pool, {.origin = now}).outline;
  return explain::explain_job(sample, pool, outline, sample.front().key()).findings;
}

explain::Finding backlog_finding(const queue::Schedule& schedule, const model::PlannedJob& planned) {
  const double start = planned.start.value_or(model::never);
  const auto is_before = [&](const model::PlacedTask& placed) { return placed.start < start; };
  auto ahead = static_cast<double>(std::ranges::count_if(schedule.plan.placements, is_before));
  for (const model::PlannedBlock& block : schedule.plan.blocks) {
    if (block.start < start)
      ahead += block.tasks * std::min(1.0, (start - block.start) / std::max(block.end - block.start, 1e-6));
  }
  explain::Finding finding{
      "backlog", "", "is planned coarsely, since the queue is long: its tasks get nodes as their turn nears"};
  if (start <= 0 || !planned.start) return finding;
  finding.text = fmt::format("waits for about {} to start first, and {}",
                             counted(static_cast<std::size_t>(ahead), "task"), finding.text);
  finding.remedy = "a higher priority would start it sooner";
  finding.numbers = {{"tasks_ahead", std::floor(ahead)}, {"start", start}};
  return finding;
}

explain::Explanation explain_coarsely(const queue::Schedule& schedule, const queue::QueuedJob& job,
                                      const std::string& task, Timestamp now) {
  const model::PlannedJob& planned = *schedule.planned(job.id());
  explain::Explanation result{job.job().name, task};
  const auto say = [&](const char* state, const std::string& predicate) {
    result.state = state;
    const std::string subject = "job " + in_quotes(result.job);
    result.summary = task.empty()
                         ? subject + " " + predicate
                         : fmt::format("task {} is of {}, which {}", in_quotes(task), subject, predicate);
    return result;
  };
  if (planned.unplaced > 0) {
    result.findings = obstacles_of(job, schedule.backlog->pool, now);
    if (result.findings.empty() && schedule.positions.contains(job.id()))
      result.findings =
          explain::explain_job(schedule.jobs, schedule.pool, schedule.plan, job.job().key()).findings;
    return say("unplaced", fmt::format("has {} of its {} tasks unplaced", planned.unplaced,
                                       job.waiting() + job.running()));
  }
  const std::optional<explain::ExpectedEnd> expected =
      explain::expected_end_of(planned, schedule.plan.origin);
  if (!expected) return say("waiting", "has no expected end, since it waits for work that has none");
  result.findings = {
      {"expected_end", "", fmt::format("its expected end rests on {}", explain::describe(expected->basis))},
      backlog_finding(schedule, planned)};
  const std::string end = describe(*expected, now);
  if (planned.lateness > 0)
    return say("late", fmt::format("is about {} late: it {}",
                                   format_duration(Seconds{std::ceil(planned.lateness)}), end));
  if (job.running() > 0) return say("running", "is running, and " + end);
  const Seconds wait = schedule.plan.origin + Seconds{planned.start.value_or(0)} - now;
  if (wait < Seconds{1}) return say("starting", "starts now, and " + end);
  return say("waiting", fmt::format("starts in about {}, and {}",
                                    format_duration(Seconds{std::ceil(wait.count())}), end));
}

}  // namespace

explain::Explanation explain_planned_job(const queue::Schedule& schedule, const queue::QueuedJob& job,
                                         const std::string& task, Timestamp now) {
  const auto is_asked_about = [&](const model::PlacedTask& placed) {
    return placed.job_id == job.id() && placed.task == task;
  };
  const bool is_coarse =
      schedule.backlog && schedule.planned(job.id()) != nullptr &&
      (!schedule.positions.contains(job.id()) || schedule.backlog->partly_placed.contains(job.id()));
  if (schedule.backlog && !task.empty()) {
    if (job.numbers_of({task}).empty())
      throw InputError(fmt::format("job {} has no task {}", in_quotes(job.job().name), in_quotes(task)));
    const bool has_ended = job.number_of(task) ? job.state_of(task) > queue::TaskState::running
                                               : job.copies_left(*job.definition().position_of(task)) == 0;
    if (has_ended) {
      return {job.job().name, task, "done",
              fmt::format("task {} of job {} has nothing left to run", in_quotes(task),
                          in_quotes(job.job().name))};
    }
  }
  if (is_coarse && std::ranges::none_of(schedule.plan.placements, is_asked_about))
    return explain_coarsely(schedule, job, task, now);
  return explain::explain_job(schedule.jobs, schedule.pool, schedule.plan, job.job().key(), task,
                              schedule.tentative.contains(job.id()) ? std::nullopt : std::optional(now));
}

}  // namespace blomers::service
