// Baselines that weigh all ready tasks at each step, and put one where it ends soonest.
#pragma once

#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

/// Min-min, Max-min, Sufferage or XSufferage, in the forms of Casanova, Legrand, Zagorodnov and Berman.
/// XSufferage compares locations, so with only one it is Sufferage.
model::Plan batch(ListScheduler& scheduler, model::Algorithm algorithm);

}  // namespace blomers::planner::baselines
