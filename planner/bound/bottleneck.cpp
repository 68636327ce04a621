#include "planner/bound/bottleneck.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace blomers::planner {

using model::Time;

void Bottleneck::add_supply(const model::Capacity& capacity, double worth) {
  supplies_.push_back({&capacity, worth});
  peak_rate_ += worth * peak_of(capacity, resource_);
}

void Bottleneck::add_work(const TaskWindow& window, double work) {
  if (work <= 0) return;
  work_.push_back({window.head, work, window.tail});
  total_work_ += work;
  longest_tail_ = std::max(longest_tail_, window.tail);
}

Time Bottleneck::raise(Time known) const {
  if (work_.empty() || peak_rate_ <= 0 || !std::isfinite(peak_rate_)) return known;
  if (work_.back().head + total_work_ / peak_rate_ + longest_tail_ > known) {
    known = std::max(known, with_heads_and_tails());
  }
  const bool changes =
      std::ranges::any_of(supplies_, [](const Supply& supply) { return supply.capacity->size() > 1; });
  return changes ? std::max(known, with_changing_capacity()) : known;
}

/// Jackson's preemptive schedule, which always runs the work with the longest tail, is optimal.
Time Bottleneck::with_heads_and_tails() const {
  std::priority_queue<std::pair<Time, Time>> waiting;  // The tail, and the time left to run.
  Time now = 0;
  Time end = 0;
  const auto run_until = [&](Time limit) {
    while (!waiting.empty() && now < limit) {
      const auto [tail, left] = waiting.top();
      waiting.pop();
      if (now + left > limit) {
        waiting.emplace(tail, now + left - limit);
        break;
      }
      now += left;
      end = std::max(end, now + tail);
    }
    now = limit;
  };
  for (const Work& work : work_) {
    run_until(work.head);
    waiting.emplace(work.tail, work.amount / peak_rate_);
  }
  run_until(model::never);
  return end;
}

Time Bottleneck::with_changing_capacity() const {
  std::vector<std::pair<Time, double>> changes;
  for (const Supply& supply : supplies_) {
    double before = 0;
    for (const model::CapacityStep& step : *supply.capacity) {
      const double rate = supply.worth * amount_of(step.amounts, resource_);
      if (rate != before) changes.emplace_back(std::max(step.from, work_.front().head), rate - before);
      before = rate;
    }
  }
  std::ranges::sort(changes);
  // Work that just fills an opening must not be carried over to the next one by rounding.
  double left = total_work_ * (1 - 1e-9);
  double rate = 0;
  Time now = 0;
  for (const auto& [time, change] : changes) {
    if (rate * (time - now) >= left) break;
    left -= rate * (time - now);
    now = time;
    rate += change;
  }
  return rate > peak_rate_ * 1e-9 ? now + left / rate : now;
}

}  // namespace blomers::planner
