// Answers a call by calling another of the service's own methods.
#pragma once

#include <string>

#include "wire/methods.hpp"

namespace blomers::wire {

/// `caller` must have the role that `method` needs. On the loop's thread.
void forward_call(const Methods& methods, const Call& call, const std::string& method, Json params,
                  const Caller& caller);

}  // namespace blomers::wire
