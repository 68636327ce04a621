// How a supervisor says that it has stopped a task for the sake of its node's owner.
#pragma once

#include <string_view>

#include "protocol/orders/status.hpp"

namespace blomers::orders {

constexpr std::string_view vacated_message = "to move it off a node that is paused";

/// Such an end is no fault of the task or the node, however often it happens.
inline bool was_vacated(const Status& status) {
  return status.outcome == Outcome::stopped && status.message.starts_with(vacated_message);
}

}  // namespace blomers::orders
