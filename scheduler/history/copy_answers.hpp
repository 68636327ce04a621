// Answers an agent's methods from the scheduler's copy.
#pragma once

#include <optional>
#include <string_view>

#include "db/history/answers/answers.hpp"
#include "scheduler/nodes/node_registry.hpp"

namespace blomers::service {

/// Whether it is one of the methods that read about one node, all of which the copy can answer.
bool copy_answers(std::string_view method);

/// For such a method: the agent's own result, with "copy" and "last_report". Throws an InputError for bad
/// params.
history::Answer answer_from_copy(std::string_view method, const Json& params, const nodes::LiveNode& node,
                                 Timestamp now);

}  // namespace blomers::service
