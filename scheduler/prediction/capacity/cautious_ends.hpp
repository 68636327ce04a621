// When the jobs of a plan end if every task takes its cautious time.
#pragma once

#include <map>
#include <string>

#include "planner/model/plan_record.hpp"

namespace blomers::prediction {

/// Cautious time over expected time, by job and task. 1 for a task that is not named.
using Stretches = std::map<model::JobId, std::map<std::string, double, std::less<>>>;

/// Sets `cautious_end` of each job that has an end. Tasks keep their nodes, start no sooner than planned,
/// and wait for their predecessors and for all that was to end on their nodes before them.
void add_cautious_ends(model::PlanRecord& plan, const Stretches& stretches);

}  // namespace blomers::prediction
