#include "planner/genetic/stop_rule.hpp"

#include <algorithm>
#include <utility>

namespace blomers::planner {

model::StopRule stop_at(const Clock& clock, Instant deadline) {
  return [&clock, start = clock.monotonic(), deadline] {
    const Instant now = clock.monotonic();
    return now >= deadline ? 1.0 : (now - start) / (deadline - start);
  };
}

model::StopRule stop_when_set(const std::atomic<bool>& flag) {
  return [&flag] { return flag.load(std::memory_order_relaxed) ? 1.0 : 0.0; };
}

model::StopRule stop_on_any(std::vector<model::StopRule> rules) {
  return [rules = std::move(rules)] {
    double spent = 0;
    for (const model::StopRule& rule : rules) spent = std::max(spent, rule());
    return spent;
  };
}

}  // namespace blomers::planner
