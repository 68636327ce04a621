// Several orders in one message, in which a job's script and environment need stand only once.
#pragma once

#include <span>
#include <vector>

#include "core/json_fwd.hpp"
#include "protocol/orders/order.hpp"

namespace blomers::orders {

/// If `compact`, an order refers to the last one of its job for what they share. Release 0.1.0 cannot read
/// that.
Json order_list_to_json(std::span<const Order> orders, bool compact);

/// Throws an InputError.
std::vector<Order> order_list_from_json(const Json& list);

}  // namespace blomers::orders
