// A plan as JSON, both ways.
#pragma once

#include <string>

#include "core/json_fwd.hpp"
#include "planner/model/conversion/plan_record.hpp"

namespace blomers::formats {

/// One line, without its end. Written directly, which is much faster than dumping a `Json`.
std::string plan_json_text(const model::PlanRecord& plan);

/// Ignores members that it does not know. Throws an InputError if one is missing or of a wrong type.
model::PlanRecord plan_from_json(const Json& json);

Json reason_to_json(const model::Reason& reason);
model::Reason reason_from_json(const Json& json);

}  // namespace blomers::formats
