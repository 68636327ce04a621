// The recorded end of an attempt whose task was left to another attempt.
#pragma once

#include "protocol/orders/status.hpp"

namespace blomers::orders {

inline constexpr std::string_view superseded_message = "since another attempt took its place";

/// It counts as stopped even if it got to its end, so that no task has two results.
inline Status as_superseded(Status status) {
  status.outcome = Outcome::stopped;
  status.exit.reset();
  status.message = superseded_message;
  return status;
}

}  // namespace blomers::orders
