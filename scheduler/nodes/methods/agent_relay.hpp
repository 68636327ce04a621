// Merges the answers of a node's agents, of which it has several where its resources are served apart.
#pragma once

#include <functional>
#include <optional>

#include "wire/connection.hpp"

namespace blomers::service {

/// What came of one request to several agents.
struct Answers {
  std::size_t successes = 0;
  std::size_t unanswered = 0;
  std::optional<wire::RpcError> failure;  ///< of any of the rest; a refusal rather than a lack of an answer
};

/// Gives the callback for `count` calls, at least one. After the last, `done` gets their results, merged.
wire::OnAnswer gather_answers(std::size_t count,
                              std::function<void(const Answers&, const Json& merged)> done);

/// Adds to `merged` what `part` has and it lacks. Lists are joined, and where both have an entry of
/// one name, or a resource, the one that says more is kept.
void merge_answer(Json& merged, Json part);

}  // namespace blomers::service
