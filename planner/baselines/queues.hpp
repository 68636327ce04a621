// The baselines of batch systems. A task joins the queue once it is released and its predecessors end.
#pragma once

#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

/// Each task starts as soon as a node has room, and never before one that is ahead of it.
model::Plan first_come_first_served(ListScheduler& scheduler);

/// EASY backfilling (Lifka): only the head of the queue has a reservation, which others may not delay.
model::Plan easy_backfilling(ListScheduler& scheduler);

}  // namespace blomers::planner::baselines
