// Orders, statuses and reports as they cross the wire.
#pragma once

#include "core/json_fwd.hpp"
#include "protocol/orders/order.hpp"
#include "protocol/orders/status.hpp"
#include "protocol/orders/task_report.hpp"

namespace blomers::orders {

// The readers throw an InputError.

/// The values of a copy of a sweep, in order.
Json values_to_json(const std::vector<model::Variable>& values);
std::vector<model::Variable> values_in(const Json& object, std::string_view key);

Json order_to_json(const Order& order);
/// Bytes that are not UTF-8, which `dump_json` has escaped, become themselves again.
Order order_from_json(const Json& given);

Json status_to_json(const Status& status);
Status status_from_json(const Json& json);

Json task_report_to_json(const TaskReport& report);
TaskReport task_report_from_json(const Json& json);

}  // namespace blomers::orders
