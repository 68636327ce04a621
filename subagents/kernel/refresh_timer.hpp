// Decides when something that seldom changes is read again.
#pragma once

#include "core/clock.hpp"

namespace blomers::subagents::kernel {

class RefreshTimer {
 public:
  explicit RefreshTimer(Seconds period) : period_(period) {}

  /// True at first, after `request`, and then once a period.
  bool due(Instant now) {
    if (now < next_) return false;
    next_ = now + period_;
    return true;
  }

  void request() { next_ = Instant::min(); }

 private:
  Seconds period_;
  Instant next_ = Instant::min();
};

}  // namespace blomers::subagents::kernel
