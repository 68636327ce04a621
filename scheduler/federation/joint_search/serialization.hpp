// Problems and plans as a row of numbers, which read back exactly.
#pragma once

#include <string>
#include <string_view>

#include "planner/model/plan.hpp"

namespace blomers::federation {

struct Venture {
  model::Problem problem;
  model::Plan earlier;  ///< with no placements if there is none
};

std::string pack(Venture venture);
std::string pack(model::Plan plan);

// These throw an InputError, and check the form alone.
Venture unpack_venture(std::string_view text);
model::Plan unpack_plan(std::string_view text);

}  // namespace blomers::federation
