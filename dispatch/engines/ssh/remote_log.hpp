// Reads the log of an attempt that is still on its node.
#pragma once

#include <cstdint>
#include <functional>

#include "dispatch/engines/ssh/route.hpp"

namespace blomers::dispatch {

/// Copies the file `name` of the node's spool from `offset` on, and gives the number of bytes. Calls
/// `before` first if there are any. Blocks; ssh tells of its own troubles on standard error.
std::int64_t copy_remote_log(const Route& route, const std::string& name, std::int64_t offset, int descriptor,
                             const std::function<void()>& before);

}  // namespace blomers::dispatch
