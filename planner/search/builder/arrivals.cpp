#include "planner/search/builder/arrivals.hpp"

#include <algorithm>
#include <utility>

namespace blomers::planner {

Arrivals::Arrivals(const Instance& instance)
    : instance_(instance), gates_(instance.problem().gates.size()), last_asked_(instance.node_count()) {}

void Arrivals::clear() {
  for (Gate& gate : gates_) {
    gate.end = 0;
    gate.transfers.clear();
    gate.sorted = false;
  }
  std::ranges::fill(last_asked_, Arrival{});
}

void Arrivals::record(Index task, const model::Placement& placement) {
  for (const auto& [gate, bytes] : instance_.precedence().feeds(task)) {
    gates_[gate].end = std::max(gates_[gate].end, placement.end);
    if (bytes <= 0) continue;
    gates_[gate].transfers.push_back(
        {placement.end + instance_.longest_transfer(bytes), placement.end, bytes, placement.node});
  }
}

Time Arrivals::ready(Index task) const {
  Time ready = instance_.release(task);
  for (const Index gate : instance_.problem().tasks[task].after) ready = std::max(ready, gates_[gate].end);
  return ready;
}

Time Arrivals::ready_on(Index task, Index node) {
  Time ready = instance_.release(task);
  for (const Index gate : instance_.problem().tasks[task].after) ready = std::max(ready, arrival(gate, node));
  return ready;
}

Index Arrivals::last_sender(Index task) {
  const Transfer* last = nullptr;
  for (const Index gate : instance_.problem().tasks[task].after) {
    const std::vector<Transfer>& transfers = transfers_latest_first(gate);
    if (!transfers.empty() && (last == nullptr || transfers[0].latest_arrival > last->latest_arrival)) {
      last = transfers.data();
    }
  }
  return last == nullptr ? none : last->node;
}

const std::vector<Arrivals::Transfer>& Arrivals::transfers_latest_first(Index gate) {
  if (!std::exchange(gates_[gate].sorted, true)) {
    std::ranges::stable_sort(gates_[gate].transfers, std::greater{}, &Transfer::latest_arrival);
  }
  return gates_[gate].transfers;
}

Time Arrivals::arrival(Index gate, Index node) {
  if (gates_[gate].transfers.empty()) return gates_[gate].end;
  if (last_asked_[node].gate == gate) return last_asked_[node].time;
  Time time = gates_[gate].end;
  for (const Transfer& transfer : transfers_latest_first(gate)) {
    if (transfer.latest_arrival <= time) break;
    time = std::max(time,
                    transfer.sent + instance_.problem().transfer_time(transfer.bytes, transfer.node, node));
  }
  if (gates_[gate].transfers.size() > 4) last_asked_[node] = {gate, time};
  return time;
}

}  // namespace blomers::planner
