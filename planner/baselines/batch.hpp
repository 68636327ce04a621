// Baselines that weigh all ready tasks at each step, and put one where it ends soonest.
#pragma once

#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

/// Min-min, Max-min, Sufferage or XSufferage, in the forms of Casanova, Legrand, Zagorodnov and Berman.
/// XSufferage compares sites, so in a pool of one site it is Sufferage.
model::Plan batch(Draft& draft, model::Algorithm algorithm);

}  // namespace blomers::planner::baselines
