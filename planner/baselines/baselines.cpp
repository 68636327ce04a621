#include "planner/baselines/baselines.hpp"

#include "core/error.hpp"
#include "planner/baselines/heuristics.hpp"

namespace blomers::planner {

model::Plan plan_baseline(const model::Problem& problem, const model::Request& request) {
  using enum model::Algorithm;
  const Instance instance(problem);
  baselines::ListScheduler scheduler(instance, request);
  switch (request.algorithm) {
    case round_robin:
      return baselines::round_robin(scheduler);
    case least_used:
      return baselines::least_used(scheduler);
    case heft:
      return baselines::heft(scheduler);
    case fcfs:
      return baselines::first_come_first_served(scheduler);
    case easy:
      return baselines::easy_backfilling(scheduler);
    case min_min:
    case max_min:
    case sufferage:
    case xsufferage:
      return baselines::batch(scheduler, request.algorithm);
    case annealing:
      return baselines::anneal(scheduler, request);
    case memetic:
      break;
  }
  throw Error("the memetic algorithm is not a baseline");
}

}  // namespace blomers::planner
