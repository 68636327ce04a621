// The baseline algorithms, each of which runs on a list scheduler.
#pragma once

#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

// These take the tasks in a fixed order, and put each in the first gap of the node that they pick.
model::Plan round_robin(ListScheduler& scheduler);
model::Plan least_used(ListScheduler& scheduler);
/// Heterogeneous earliest finish time, with insertion (Topcuoglu, Hariri and Wu).
model::Plan heft(ListScheduler& scheduler);

// As in a batch system, a task joins the queue of these once it is released and its predecessors end.
/// Each task starts as soon as a node has room, and never before one that is ahead of it.
model::Plan first_come_first_served(ListScheduler& scheduler);
/// EASY backfilling (Lifka): only the head of the queue has a reservation, which others may not delay.
model::Plan easy_backfilling(ListScheduler& scheduler);

/// Weighs all ready tasks at each step, and puts one where it ends soonest: Min-min, Max-min, Sufferage or
/// XSufferage, in the forms of Casanova, Legrand, Zagorodnov and Berman. XSufferage compares locations, so
/// with only one it is Sufferage.
model::Plan batch(ListScheduler& scheduler, model::Algorithm algorithm);

/// Simulated annealing over the order of the tasks and the node of each, on one thread. Starts from HEFT's
/// plan, and cools geometrically over `request.generations` moves if that is set, or else over the time
/// budget.
model::Plan anneal(ListScheduler& scheduler, const model::Request& request);

}  // namespace blomers::planner::baselines
