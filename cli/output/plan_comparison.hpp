// Every algorithm on one problem, side by side.
#pragma once

#include <functional>
#include <optional>

#include "cli/client/session.hpp"
#include "planner/model/conversion/plan_record.hpp"
#include "planner/model/request.hpp"

namespace blomers::cli {

/// Plans the problem with an algorithm, by a deadline if there is one.
using PlanMaker = std::function<model::PlanRecord(model::Algorithm, std::optional<Instant>)>;

/// Runs them all before `deadline`, prints the result, and gives the plan of `chosen`.
model::PlanRecord compare_algorithms(const PlanMaker& make_plan, std::optional<Instant> deadline,
                                     model::Algorithm chosen, const Session& session);

}  // namespace blomers::cli
