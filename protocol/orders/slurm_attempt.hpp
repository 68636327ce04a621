// What each attempt at a Slurm batch script gets: its SLURM_* variables, its output files and its --signal.
#pragma once

#include "protocol/orders/order.hpp"

namespace blomers::orders {

/// Does nothing for any other job.
void add_slurm_attempt(Order& order, const model::Job& job, const model::Task& task);

}  // namespace blomers::orders
