#include "planner/search/general/objective.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blomers::planner {
namespace {

using model::Policy;

constexpr double fair_share_weight = 2;
constexpr double promise_weight = 0.5;
constexpr double unevenness_step = 0.02;

/// So that the order of a sum never decides between two plans.
double without_noise(double value) {
  return std::round(value * 1e6) / 1e6;
}

bool has_preferences(const model::Problem& problem) {
  return std::ranges::any_of(problem.node_sets, [](const auto& set) { return !set.preference.empty(); });
}

}  // namespace

bool has_other_objectives(const model::Problem& problem) {
  const auto stands_out = [&](const model::Problem::Job& job) {
    return job.deadline != never || job.promised_end != never || job.priority != problem.jobs[0].priority ||
           job.user != problem.jobs[0].user;
  };
  return (problem.policy != Policy::earliest_end && problem.policy != Policy::fewest_late) ||
         has_preferences(problem) || std::ranges::any_of(problem.jobs, stands_out);
}

Objective::Objective(const Instance& instance)
    : instance_(instance), problem_(instance.problem()), fair_share_(instance) {
  std::vector<int> priorities;
  for (const auto& job : problem_.jobs) priorities.push_back(job.priority);
  std::ranges::sort(priorities);
  priorities.erase(std::unique(priorities.begin(), priorities.end()), priorities.end());
  level_count_ = std::max<std::size_t>(priorities.size(), 1);
  for (const auto& job : problem_.jobs) {
    levels_.push_back(
        static_cast<int>(std::ranges::lower_bound(priorities, job.priority) - priorities.begin()));
  }
  find_soonest_ends();
  if (problem_.policy == Policy::least_slowdown) slowdown_.emplace(problem_, soonest_ends_);
  has_preferences_ = has_preferences(problem_);
}

void Objective::find_soonest_ends() {
  soonest_ends_.resize(problem_.jobs.size());
  const auto end_at = [&](Index task, Time end) {
    Time& job_end = soonest_ends_[problem_.tasks[task].job];
    job_end = std::max(job_end, end);
    return end;
  };
  for (const auto& running : problem_.running) end_at(running.task, running.end);
  instance_.precedence().pass_forward(problem_, [&](Index task, Time start) {
    return end_at(task, start + instance_.shortest_duration(task));
  });
}

std::vector<Time> Objective::job_ends(const model::Plan& plan) const {
  std::vector<Time> ends(problem_.jobs.size());
  for (Index task = 0; task < instance_.task_count(); ++task) {
    Time& end = ends[problem_.tasks[task].job];
    if (plan.placements[task].placed()) end = std::max(end, plan.placements[task].end);
  }
  return ends;
}

std::vector<Time> Objective::level_ends(const std::vector<Time>& job_ends) const {
  std::vector<Time> ends(level_count_);
  for (std::size_t job = 0; job < job_ends.size(); ++job)
    ends[levels_[job]] = std::max(ends[levels_[job]], job_ends[job]);
  for (std::size_t level = level_count_ - 1; level > 0; --level)
    ends[level - 1] = std::max(ends[level - 1], ends[level]);
  return ends;
}

void Objective::add_job_terms(const std::vector<Time>& job_ends, Cost& cost) const {
  Time waits = 0;
  Time slips = 0;
  for (Index index = 0; index < std::ssize(job_ends); ++index) {
    const model::Problem::Job& job = problem_.jobs[index];
    const Time end = job_ends[index];
    waits += std::max(end - std::max(job.release, 0.0), 0.0);
    slips += std::max(end - job.promised_end, 0.0);
    if (end <= job.deadline + time_grain) continue;
    const double weight = (levels_[index] + 1.0) * (levels_[index] + 1.0);
    (misses_deadline_anyway(index) ? cost.overdue : cost.lateness) += weight * (end - job.deadline);
    if (problem_.policy == Policy::fewest_late) cost.late_jobs += weight;
  }
  const std::vector<Time> ends = level_ends(job_ends);
  cost.urgency = std::accumulate(ends.begin() + 1, ends.end(), 0.0);
  if (slowdown_) {
    cost.aim += slowdown_->delay(job_ends);
    return;
  }
  const double jobs = std::max(static_cast<double>(job_ends.size()), 1.0);
  // A hundredth of the makespan stops a tiny gain in waiting from justifying any makespan.
  cost.aim += problem_.policy == Policy::shortest_wait ? waits / jobs + ends[0] / 100 : ends[0];
  cost.aim += promise_weight * slips / jobs + fair_share_weight * fair_share_.delay(job_ends);
}

void Objective::add_node_terms(const model::Plan& plan, Cost& cost) const {
  std::vector<Time> loads(problem_.nodes.size());
  for (Index task = 0; task < instance_.task_count(); ++task) {
    const model::Placement& placement = plan.placements[task];
    cost.unplaced += placement.placed() ? 0 : 1;
    if (!placement.placed() || placement.end <= 0) continue;
    const double area = (placement.end - std::max(placement.start, 0.0)) * placement.cores;
    loads[placement.node] += area;
    for (int i = 0; placement.others != none && i + 1 < problem_.shape_of(task).node_count; ++i) {
      loads[plan.other_nodes[placement.others + i]] += area;
    }
    if (has_preferences_ && !instance_.precedence().running(task)) {
      cost.aim += dislike_weight * instance_.dislike(task, placement.node) * instance_.mean_duration(task) /
                  instance_.task_count();
    }
  }
  double sum = 0;
  double squares = 0;
  for (Index node = 0; node < instance_.node_count(); ++node) {
    const Time load = loads[node] / std::max(instance_.cores(node), 1.0);
    sum += load;
    squares += load * load;
    if (problem_.policy == Policy::packing && load > 0) ++cost.footprint;
  }
  if (sum > 0) cost.unevenness = std::sqrt(std::max(squares * instance_.node_count() / (sum * sum) - 1, 0.0));
  if (problem_.policy == Policy::even_load) cost.footprint = std::floor(cost.unevenness / unevenness_step);
}

Cost Objective::cost(const model::Plan& plan) const {
  Cost cost;
  add_job_terms(job_ends(plan), cost);
  add_node_terms(plan, cost);
  for (double* term : {&cost.lateness, &cost.urgency, &cost.overdue, &cost.aim, &cost.unevenness}) {
    *term = without_noise(*term);
  }
  return cost;
}

}  // namespace blomers::planner
