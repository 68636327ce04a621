// Passes a request on to a node's agent, or to each of them where its resources are served apart.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "wire/connection.hpp"

namespace blomers::service {

/// Answers `call` with the agents' results merged into one, or with an error if all of them fail.
void relay(const wire::Call& call, const std::vector<std::shared_ptr<wire::Connection>>& agents,
           const std::string& method, const Json& params);

/// Adds to `merged` what `part` has and it lacks. Lists are joined, and where both have an entry of
/// one name, or a resource, the one that says more is kept.
void merge_answer(Json& merged, Json part);

}  // namespace blomers::service
