// A deterministic clock for a search: counts its work, and polls the stop rule periodically.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

namespace blomers::planner {

/// A step is one pass of an innermost loop, a few nanoseconds. The count may be rough, but it must
/// not depend on timing: islands order their exchanges by it.
class WorkBudget {
 public:
  explicit WorkBudget(std::function<bool(std::int64_t spent)> must_stop) : must_stop_(std::move(must_stop)) {}

  /// Records work. False means: return now, with the best that you have.
  bool spend(std::int64_t steps) {
    spent_ += steps;
    return spent_ < next_poll_ ? !exhausted_ : poll();
  }

  /// As `spend`, but asks the stop rule at once.
  bool poll() {
    next_poll_ = spent_ + steps_between_polls;
    exhausted_ = exhausted_ || must_stop_(spent_);
    return !exhausted_;
  }

  bool exhausted() const { return exhausted_; }
  std::int64_t spent() const { return spent_; }

 private:
  static constexpr std::int64_t steps_between_polls = 50'000;

  std::function<bool(std::int64_t)> must_stop_;
  std::int64_t spent_ = 0;
  std::int64_t next_poll_ = 0;
  bool exhausted_ = false;
};

}  // namespace blomers::planner
