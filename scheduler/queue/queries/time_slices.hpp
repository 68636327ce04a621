// Spreads long work on the event loop over many short turns, between which other requests are served.
#pragma once

#include <deque>
#include <functional>

#include "wire/call.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::service {

/// Several such pieces of work take turns, round-robin.
class TimeSlices {
 public:
  explicit TimeSlices(wire::EventLoop& loop) : loop_(loop) {}

  /// Calls `step` with each index below `count`, and then `done`. The first turn is taken at once. What
  /// either throws is the call's answer.
  void run(const wire::Call& call, std::size_t count, std::function<void(std::size_t)> step,
           std::function<void()> done);

 private:
  struct Work {
    wire::Call call;
    std::size_t count = 0;
    std::function<void(std::size_t)> step;
    std::function<void()> done;
    std::size_t next = 0;
  };

  void advance(Work work);
  void take_turn();

  wire::EventLoop& loop_;
  std::deque<Work> waiting_;
  bool has_next_turn_ = false;
};

}  // namespace blomers::service
