// Predicts when the jobs of a plan really end, by Monte Carlo simulation.
#pragma once

#include "planner/model/conversion/named_problem.hpp"
#include "planner/online/simulator.hpp"
#include "scheduler/prediction/estimates/estimates.hpp"

namespace blomers::prediction {

/// Sets `prediction` and `cautious_end` of each job that has an end. A job waits for its slowest task, so it
/// ends later than a plan of mean times says. A plan that is too large to simulate, or has no `simulator`, is
/// stretched instead.
void predict_ends(const Estimates& estimates, const model::NamedProblem& named, const model::Plan& plan,
                  online::Simulator* simulator, model::PlanRecord& record);

}  // namespace blomers::prediction
