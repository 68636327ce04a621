// Compares the reasons why nodes cannot take a task.
#pragma once

#include <string>
#include <tuple>

#include "planner/model/pool.hpp"
#include "planner/model/reason.hpp"

namespace blomers::model {

/// What a reason is, apart from its nodes and amounts.
using Cause = std::tuple<Reason::Kind, std::string, std::string>;

inline Cause cause_of(const Reason& reason) {
  return {reason.kind, reason.subject, reason.wanted};
}

/// Its sizes are then only the defaults, so nothing says whether it could take a task.
inline bool was_never_measured(const Node& node) {
  return !node.unavailable.empty() && node.unavailable != "drained" && node.total == Node{}.total;
}

}  // namespace blomers::model
