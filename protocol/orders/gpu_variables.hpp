// The variables that confine a task to its own GPUs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "protocol/orders/order.hpp"

namespace blomers::orders {

/// Gives the order these GPUs, by node, whatever its environment said. With none it sees no GPU at all.
/// `vendor` is that of the first node's, and is empty if it is not known.
void set_gpu_variables(Order& order, std::span<const std::vector<std::string>> gpus, std::string_view vendor);

/// For a batch system that chooses the GPUs itself.
void drop_gpu_variables(Order& order);

}  // namespace blomers::orders
