// The commands of blomers. Each file declares its own options and action.
#pragma once

#include "cli/session.hpp"

namespace blomers::cli {

// Measuring.

// Planning.
void add_plan(Session& session);
void add_explain(Session& session);

// The queue.

// Administering.

}  // namespace blomers::cli
