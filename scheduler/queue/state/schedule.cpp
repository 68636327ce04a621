#include "scheduler/queue/state/schedule.hpp"

#include <algorithm>

#include "planner/baselines/algorithms.hpp"
#include "planner/model/named_problem.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"
#include "scheduler/queue/state/adjusted_job.hpp"
#include "scheduler/queue/state/timetable.hpp"

namespace blomers::queue {
namespace {

/// Leaves out of the plan all that has not started.
void withhold(const model::Job& job, model::JobProgress& progress) {
  for (const model::Task& task : job.tasks) {
    for (int copy = model::copy_count(task); copy-- > 0;)
      progress.try_emplace(model::copy_name(task, copy), Run{Run::State::done});
  }
}

model::Situation situation_of(const Queue& queue, const Rules& rules, Timestamp origin,
                              const Schedule* earlier) {
  model::Situation situation{.origin = origin, .policy = rules.policy};
  for (const auto& [user, used] : queue.usage(origin)) situation.users[user].used = used;
  for (const auto& [user, share] : rules.shares) situation.users[user].share = share;
  for (const auto& [id, job] : queue.jobs()) {
    situation.submitted[id] = job.submitted();
    if (!job.runs().empty()) situation.jobs[id] = job.runs();
    if (job.held()) withhold(job.job(), situation.jobs[id]);
  }
  if (earlier == nullptr) return situation;
  for (const std::size_t index : earlier->by_start) {
    if (queue.find(earlier->owners[index]) == nullptr) continue;
    const model::PlacedTask& placed = earlier->plan.placements[index];
    situation.jobs[placed.job_id].try_emplace(placed.task,
                                              run_of(placed, earlier->plan.origin, Run::State::promised));
  }
  return situation;
}

/// The search weighs lateness, and so would trade a little of a guaranteed job's for much of another's.
bool breaks_a_guarantee(std::span<const model::Job> jobs, const model::Problem& problem,
                        const model::Plan& before, const model::Plan& after) {
  const auto late_jobs = [&](const model::Plan& plan) {
    std::set<model::Index> late;
    for (std::size_t task = 0; task < problem.tasks.size(); ++task) {
      const model::Index job = problem.tasks[task].job;
      if (jobs[job].service_class != model::ServiceClass::guaranteed) continue;
      if (!plan.placements[task].placed() || plan.placements[task].end > problem.jobs[job].deadline)
        late.insert(job);
    }
    return late;
  };
  return !std::ranges::includes(late_jobs(before), late_jobs(after));
}

void index_placements(Schedule& schedule) {
  const std::vector<model::PlacedTask>& placements = schedule.plan.placements;
  for (std::size_t index = 0; index < placements.size(); ++index) {
    schedule.owners.push_back(placements[index].job_id);
    if (!placements[index].running) schedule.by_start.push_back(index);
  }
  std::ranges::stable_sort(schedule.by_start, {}, [&](std::size_t index) {
    return std::pair{placements[index].start, placements[index].end};
  });
}

}  // namespace

const model::PlannedJob* Schedule::planned(JobId id) const {
  const auto found = positions.find(id);
  return found != positions.end() ? &plan.jobs[found->second] : nullptr;
}

Schedule make_schedule(const Queue& queue, const PoolFor& pool_for, const Rules& rules, Timestamp origin,
                       const Schedule* earlier, model::Request request) {
  Schedule schedule;
  for (const auto& [id, job] : queue.jobs()) {
    schedule.positions[id] = schedule.jobs.size();
    schedule.jobs.push_back(job.job());
    if (rules.revise) rules.revise(job, schedule.jobs.back());
  }
  schedule.pool = pool_for(schedule.jobs);
  for (const auto& [id, job] : queue.jobs())
    adjust_for_planning(job, schedule.pool, origin, schedule.jobs[schedule.positions[id]]);
  const model::NamedProblem named =
      model::make_problem(schedule.jobs, schedule.pool, situation_of(queue, rules, origin, earlier));

  std::optional<model::Plan> first;
  request.earlier = named.earlier ? &*named.earlier : nullptr;
  request.progress = [&](const model::Plan& plan) {
    if (!first) first = plan;
  };
  model::Plan plan =
      rules.search ? rules.search(named.problem, request) : planner::plan(named.problem, request);
  if (first && breaks_a_guarantee(schedule.jobs, named.problem, *first, plan)) plan = *first;
  verifier::require_valid(named.problem, plan);

  schedule.improved = first && first->placements != plan.placements;
  schedule.plan = model::make_record(named, plan, planner::name_of(request.algorithm));
  index_placements(schedule);
  return schedule;
}

}  // namespace blomers::queue
