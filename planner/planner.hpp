// The one planner that the service, the command line and the benchmarks call.
#pragma once

#include "planner/genetic/parts.hpp"
#include "planner/model/plan.hpp"
#include "planner/model/problem.hpp"
#include "planner/model/request.hpp"

namespace blomers::planner {

/// A pure function: it reads no clock, file or socket. The plan is valid however soon the stop
/// rule fires, so a rule that always says 1 asks for the quickest answer.
model::Plan plan(const model::Problem& problem, const model::Request& request, const Parts& parts = {});

}  // namespace blomers::planner
