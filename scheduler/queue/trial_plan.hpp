// What the plan would be at once, with no search, if more jobs came. For any thread.
#pragma once

#include "scheduler/queue/planning.hpp"

namespace blomers::service {

class TrialPlan {
 public:
  enum class Order {
    last,     ///< the new jobs take what room the plan in force leaves
    by_rank,  ///< all that has not started is planned anew
  };

  TrialPlan(PlanInputs inputs, Timestamp now);

  const queue::Schedule& without() const { return without_; }
  /// The ID that the job at this position gets in `with`.
  static queue::JobId id_of(std::size_t position) {
    return queue::trial_ids + 1 + static_cast<queue::JobId>(position);
  }
  queue::Schedule with(const std::vector<model::Job>& jobs, Order order) const;

 private:
  PlanInputs inputs_;
  Timestamp now_;
  queue::Schedule without_;
};

}  // namespace blomers::service
