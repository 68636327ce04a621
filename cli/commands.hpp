// The commands of blomers. Each file declares its own options and action.
#pragma once

#include "cli/session.hpp"

namespace blomers::cli {

// Measuring.

// Planning.

// The queue.

// Administering.

}  // namespace blomers::cli
