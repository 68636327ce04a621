#include "planner/search/general/best_plan_reporter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "planner/bound/bound.hpp"
#include "planner/search/machines/choices.hpp"

namespace blomers::planner {
namespace {

constexpr double significant_gain = 0.01;

Time rounded_bound(const model::Problem& problem, const model::Plan& plan) {
  const Time bound = lower_bound(problem, plan);
  const std::optional<Choices> choices = as_one_task_machines(problem);
  return choices ? round_up_bound(bound, problem, *choices) : bound;
}

}  // namespace

BestPlanReporter::BestPlanReporter(const model::Problem& problem, const model::Request& request,
                                   const model::Plan& first, const Cost& cost)
    : problem_(problem), request_(request), first_(first), first_cost_(cost), announced_(cost) {
  first_.lower_bound = rounded_bound(problem, first);
  if (request.progress) request.progress(first_);
}

void BestPlanReporter::offer(const model::Plan& plan, const Cost& cost) {
  if (!request_.progress || !is_significant_gain(cost)) return;
  const std::lock_guard lock(mutex_);
  if (cost >= announced_) return;
  announced_ = cost;
  request_.progress(with_bound(plan));
}

model::Plan BestPlanReporter::final_plan(const model::Plan& best, const Cost& cost) const {
  return is_significant_gain(cost) ? with_bound(best) : first_;
}

Time BestPlanReporter::lower_bound_for(const model::Plan& plan) const {
  const auto placed = &model::Placement::placed;
  const bool same_tasks = std::ranges::equal(plan.placements, first_.placements, {}, placed, placed);
  return same_tasks ? first_.lower_bound : lower_bound(problem_, plan);
}

model::Plan BestPlanReporter::with_bound(model::Plan plan) const {
  plan.lower_bound = lower_bound_for(plan);
  if (std::abs(plan.lower_bound - plan.makespan) <= 10 * time_grain) plan.lower_bound = plan.makespan;
  return plan;
}

bool BestPlanReporter::is_significant_gain(const Cost& cost) const {
  if (cost >= first_cost_) return false;
  if (request_.earlier == nullptr || cost.unplaced < first_cost_.unplaced ||
      cost.late_jobs < first_cost_.late_jobs) {
    return true;
  }
  const auto falls = [&](double Cost::*term, double least) {
    return first_cost_.*term - cost.*term > std::max(significant_gain * first_cost_.*term, least);
  };
  return falls(&Cost::lateness, 0) || falls(&Cost::footprint, 0) ||
         std::ranges::any_of(std::array{&Cost::urgency, &Cost::overdue, &Cost::aim},
                             [&](Time Cost::*term) { return falls(term, request_.least_gain); });
}

}  // namespace blomers::planner
