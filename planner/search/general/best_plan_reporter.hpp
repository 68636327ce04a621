// Reports improved plans, but keeps the earlier plan unless a new one is significantly better.
#pragma once

#include <mutex>

#include "planner/model/request.hpp"
#include "planner/search/general/objective.hpp"

namespace blomers::planner {

class BestPlanReporter {
 public:
  /// Announces the first plan, which is the repaired earlier plan if the request has one.
  BestPlanReporter(const model::Problem& problem, const model::Request& request, const model::Plan& first,
                   const Cost& cost);

  /// Announces a plan if it beats the last. Any thread may call it.
  void offer(const model::Plan& plan, const Cost& cost);

  /// The final plan. Which of two equal plans was offered first depends on the threads' timing, so the
  /// search names its own best.
  model::Plan final_plan(const model::Plan& best, const Cost& cost) const;

  Time lower_bound_for(const model::Plan& plan) const;

  /// Whether a plan of this cost would replace the first.
  bool is_significant_gain(const Cost& cost) const;

 private:
  model::Plan with_bound(model::Plan plan) const;

  const model::Problem& problem_;
  const model::Request& request_;
  model::Plan first_;
  Cost first_cost_;
  std::mutex mutex_;
  Cost announced_;
};

}  // namespace blomers::planner
