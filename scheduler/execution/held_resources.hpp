// Tells the pool what our tasks hold of each node.
#pragma once

#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// The pool asks whenever it needs to know, so all of these must last as long as it is used.
void share_holdings(nodes::LivePool& pool, const queue::Queue& queue, Attempts& attempts, const Clock& clock);

}  // namespace blomers::service
