#include "protocol/orders/order_list.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/json.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::orders {

Json order_list_to_json(std::span<const Order> orders, bool compact) {
  Json list = Json::array();
  std::map<std::int64_t, const model::Execution*> last_of_job;
  for (const Order& order : orders) {
    const model::Execution* const last = std::exchange(last_of_job[order.job], &order.execution);
    if (!compact || last == nullptr) {
      list.push_back(order_to_json(order));
      continue;
    }
    Order rest = order;
    std::vector<model::Variable>& variables = rest.execution.environment;
    const auto shared = std::ranges::mismatch(variables, last->environment).in1 - variables.begin();
    variables.erase(variables.begin(), variables.begin() + shared);
    const bool same_script = !last->script.empty() && last->script == order.execution.script;
    if (same_script) rest.execution.script.clear();
    Json& json = list.emplace_back(order_to_json(rest));
    json["shared_variables"] = shared;
    if (same_script) json["shared_script"] = true;
  }
  return list;
}

std::vector<Order> order_list_from_json(const Json& list) {
  std::vector<Order> orders;
  std::map<std::int64_t, std::size_t> last_of_job;
  for (const Json& json : list) {
    Order order = order_from_json(json);
    if (const std::optional<int> shared = optional_member<int>(json, "shared_variables")) {
      if (!last_of_job.contains(order.job)) refuse_member("shared_variables", "after an order of its job");
      const model::Execution& last = orders[last_of_job[order.job]].execution;
      if (*shared < 0 || *shared > std::ssize(last.environment))
        refuse_member("shared_variables", "in range");
      std::vector<model::Variable>& variables = order.execution.environment;
      variables.insert(variables.begin(), last.environment.begin(), last.environment.begin() + *shared);
      if (json.contains("shared_script")) order.execution.script = last.script;
    }
    last_of_job[order.job] = orders.size();
    orders.push_back(std::move(order));
  }
  return orders;
}

}  // namespace blomers::orders
