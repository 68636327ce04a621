#include "planner/search/general/due_times.hpp"

#include <algorithm>

namespace blomers::planner {

std::optional<Goal> pick_goal(Goal::Kind kind, const Objective& objective, const model::Plan& plan,
                              Time lower_bound, Random& random) {
  const model::Problem& problem = objective.problem();
  const std::vector<Time> ends = objective.job_ends(plan);
  if (kind == Goal::Kind::priority && objective.level_count() == 1) return std::nullopt;
  const int level = kind == Goal::Kind::priority ? random.between(1, objective.level_count() - 1) : 0;
  Goal goal{.kind = kind, .keeps_job_ends = random.chance(0.5)};
  for (Index job = 0; job < std::ssize(ends); ++job) {
    const bool late =
        ends[job] > problem.jobs[job].deadline + time_grain && !objective.misses_deadline_anyway(job);
    if (kind == Goal::Kind::deadline ? late : objective.level(job) >= level) goal.jobs.push_back(job);
  }
  if (goal.jobs.empty()) return std::nullopt;
  if (kind == Goal::Kind::deadline) {
    goal.jobs = {goal.jobs[random.below(goal.jobs.size())]};
    goal.floor = problem.jobs[goal.jobs[0]].deadline;
  }
  if (kind == Goal::Kind::makespan) goal.floor = lower_bound;
  double work = 0;
  for (const Index job : goal.jobs) {
    goal.end = std::max(goal.end, ends[job]);
    goal.floor = std::max(goal.floor, objective.soonest_end(job));
    work += objective.fair_share().work(job);
  }
  if (kind == Goal::Kind::priority) goal.floor = std::max(goal.floor, work / objective.fair_share().power());
  if (goal.end - goal.floor < 100 * time_grain) return std::nullopt;
  return goal;
}

std::vector<Time> due_times(const Goal& goal, Time target, const Objective& objective,
                            const model::Plan& plan) {
  const model::Problem& problem = objective.problem();
  const bool every_end_counts = objective.counts_every_end() || objective.fair_share().contested();
  std::vector<Time> dues = objective.job_ends(plan);
  const std::vector<Time> level_ends = objective.level_ends(dues);
  for (Index job = 0; job < std::ssize(dues); ++job) {
    const Time end = dues[job];
    Time due = level_ends[objective.level(job)];
    if (goal.keeps_job_ends)
      due = std::clamp(every_end_counts ? end : problem.jobs[job].promised_end, end, due);
    if (goal.kind == Goal::Kind::deadline ||
        (goal.kind == Goal::Kind::priority && objective.level(job) == 0)) {
      due += goal.end - target;
    }
    dues[job] = std::clamp(problem.jobs[job].deadline, end, due);
  }
  for (const Index job : goal.jobs) dues[job] = std::min(dues[job], target);
  return dues;
}

}  // namespace blomers::planner
