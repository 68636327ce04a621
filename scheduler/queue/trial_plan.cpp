#include "scheduler/queue/trial_plan.hpp"

namespace blomers::service {
namespace {

model::Request quickest_request() {
  return {.stop = [] { return 1.0; }};
}

}  // namespace

TrialPlan::TrialPlan(PlanInputs inputs, Timestamp now)
    : inputs_(std::move(inputs)), now_(now), without_(inputs_.plan(now, quickest_request())) {}

queue::Schedule TrialPlan::with(const std::vector<model::Job>& jobs, Order order) const {
  PlanInputs inputs = inputs_;
  for (std::size_t at = 0; at < jobs.size(); ++at) inputs.queue.add({id_of(at), jobs[at], now_});
  if (order == Order::by_rank) inputs.timetable.adopt(std::make_shared<const queue::Schedule>());
  return inputs.plan(now_, quickest_request());
}

}  // namespace blomers::service
