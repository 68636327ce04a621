// Serializes problems and plans, without loss, as a sequence of numbers.
#pragma once

#include <string>
#include <string_view>

#include "planner/model/plan.hpp"

namespace blomers::federation {

struct SearchInput {
  model::Problem problem;
  model::Plan earlier;  ///< with no placements if there is none
};

std::string pack(SearchInput input);
std::string pack(model::Plan plan);

// These throw an InputError, and check only the syntax.
SearchInput unpack_input(std::string_view text);
model::Plan unpack_plan(std::string_view text);

}  // namespace blomers::federation
