#include "scheduler/queue/state/jobs/holdings.hpp"

namespace blomers::queue {

void Demand::add(const Demand& other, int times) {
  sizes.cores += times * other.sizes.cores;
  sizes.memory.count += times * other.sizes.memory.count;
  sizes.disk.count += times * other.sizes.disk.count;
  for (const auto& [name, amount] : other.resources) resources[name] += times * amount;
}

void Holdings::add(const std::vector<std::string>& nodes, const Demand& demand, int times) {
  for (const std::string& node : nodes) {
    Demand& held = by_node[node];
    held.add(demand, times);
    if (held.sizes.cores == 0) by_node.erase(node);
  }
  in_pool.add(demand, times);
}

void Holdings::add(const Holdings& other) {
  for (const auto& [node, demand] : other.by_node) by_node[node].add(demand);
  in_pool.add(other.in_pool);
}

}  // namespace blomers::queue
