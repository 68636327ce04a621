#include "scheduler/queue/queries/time_slices.hpp"

#include <utility>

#include "core/clock.hpp"

namespace blomers::service {

void TimeSlices::run(const wire::Call& call, std::size_t count, std::function<void(std::size_t)> step,
                     std::function<void()> done) {
  advance({call, count, std::move(step), std::move(done)});
}

void TimeSlices::advance(Work work) {
  const Instant turn_ends = system_clock().monotonic() + Seconds{0.001};
  wire::Call(work.call).attempt([&] {
    for (; work.next < work.count && system_clock().monotonic() < turn_ends; ++work.next)
      work.step(work.next);
    if (work.next == work.count) return work.done();
    waiting_.push_back(std::move(work));
  });
  // A timer would wait for the next tick of the kernel's clock, or else not let the sockets be read.
  if (!waiting_.empty() && !std::exchange(has_next_turn_, true)) loop_.post([this] { take_turn(); });
}

void TimeSlices::take_turn() {
  has_next_turn_ = false;
  Work work = std::move(waiting_.front());
  waiting_.pop_front();
  advance(std::move(work));
}

}  // namespace blomers::service
