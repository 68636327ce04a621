// One round of an island-model search across schedulers. Each helper starts from the leader's best plan
// and sends its own best back. A problem is sent as numbers only, with no name or command.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/model/request.hpp"

namespace blomers::federation {

/// `earlier` may be null.
std::string pack_problem(const model::Problem& problem, const model::Plan* earlier);

/// The helper's part: a packed plan for a packed problem. Throws an InputError if that is malformed.
std::string search_for_other(std::string_view packed_problem, model::Request request);

struct Choice {
  model::Plan plan;
  int valid = 0;         ///< how many of the helpers' plans passed the verifier
  bool foreign = false;  ///< whether `plan` is one of them
};

/// The leader's part: the best of its own plan and those of the helpers' that are valid.
Choice choose_plan(const model::Problem& problem, model::Plan own,
                   const std::vector<std::string>& packed_plans);

}  // namespace blomers::federation
