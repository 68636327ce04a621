// The names of the policies, which say what a plan should be best at.
#pragma once

#include <string_view>

#include "planner/model/problem.hpp"

namespace blomers::model {

/// "earliest-end", "fewest-late", "shortest-wait", "even-load", "packing" or "least-slowdown".
std::string_view policy_name(Policy policy);

/// Throws an InputError that lists the names.
Policy parse_policy(std::string_view name);

}  // namespace blomers::model
