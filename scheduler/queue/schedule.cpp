#include "scheduler/queue/schedule.hpp"

#include <algorithm>

#include "scheduler/model/named_problem.hpp"
#include "scheduler/planner/baselines/algorithms.hpp"
#include "scheduler/planner/planner.hpp"
#include "scheduler/queue/timetable.hpp"
#include "scheduler/verifier/verifier.hpp"

namespace blomers::queue {
namespace {

model::Situation situation_of(const Queue& queue, const Rules& rules, Timestamp origin,
                              const Schedule* earlier) {
  model::Situation situation{.origin = origin, .policy = rules.policy};
  for (const auto& [user, used] : queue.usage(origin)) situation.users[user].used = used;
  for (const auto& [user, share] : rules.shares) situation.users[user].share = share;
  for (const auto& [id, job] : queue.jobs()) {
    if (!job.runs().empty()) situation.jobs[job.job().name] = job.runs();
  }
  if (earlier == nullptr) return situation;
  for (const std::size_t index : earlier->by_start) {
    if (queue.find(earlier->owners[index]) == nullptr) continue;
    const model::PlacedTask& placed = earlier->plan.placements[index];
    situation.jobs[placed.job].try_emplace(placed.task,
                                           run_of(placed, earlier->plan.origin, Run::State::promised));
  }
  return situation;
}

void index_placements(Schedule& schedule, const Queue& queue) {
  const std::vector<model::PlacedTask>& placements = schedule.plan.placements;
  for (std::size_t index = 0; index < placements.size(); ++index) {
    schedule.owners.push_back(queue.named(placements[index].job)->id());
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
  }
  schedule.pool = pool_for(schedule.jobs);
  const model::NamedProblem named =
      model::make_problem(schedule.jobs, schedule.pool, situation_of(queue, rules, origin, earlier));

  std::optional<std::vector<model::Placement>> first;
  request.earlier = named.earlier ? &*named.earlier : nullptr;
  request.progress = [&](const model::Plan& plan) {
    if (!first) first = plan.placements;
  };
  const model::Plan plan = planner::plan(named.problem, request);
  verifier::require_valid(named.problem, plan);

  schedule.improved = first && *first != plan.placements;
  schedule.plan = model::make_record(named, plan, planner::name_of(request.algorithm));
  index_placements(schedule, queue);
  return schedule;
}

}  // namespace blomers::queue
