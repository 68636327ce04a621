// Runs a non-blocking state machine on an event loop.
#pragma once

#include <poll.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/clock.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::snmp {

/// `Machine::step(ready, now)` is called when the machine's `poll_fd()` is ready, or at its `due()`.
template <class Part>
class Driven {
 public:
  template <class... Arguments>
  Driven(wire::EventLoop& loop, const Clock& clock, Arguments&&... arguments)
      : loop_(loop),
        clock_(clock),
        part_(std::forward<Arguments>(arguments)...),
        timer_(loop, stepper(false)) {
    watch();
  }

  /// Any call on the machine may close its descriptor, or change what it waits for.
  void call(const auto& action) {
    readable_.reset();
    writable_.reset();
    action(part_, clock_.monotonic());
    watch();
  }

 private:
  wire::Callback stepper(bool ready) {
    return [this, ready] { call([ready](Part& part, Instant now) { part.step(ready, now); }); };
  }

  void watch() {
    const pollfd waker = part_.waker();
    const int events = waker.fd < 0 ? 0 : waker.events;
    if (events & POLLIN) readable_.emplace(loop_, wire::Watch::Kind::readable, waker.fd, stepper(true));
    if (events & POLLOUT) writable_.emplace(loop_, wire::Watch::Kind::writable, waker.fd, stepper(false));
    if (part_.due() == Instant::max()) return timer_.cancel();
    timer_.start(std::max(part_.due() - clock_.monotonic(), Seconds{0}));
  }

  wire::EventLoop& loop_;
  const Clock& clock_;
  Part part_;
  wire::Timer timer_;
  std::optional<wire::Watch> readable_;
  std::optional<wire::Watch> writable_;
};

}  // namespace blomers::snmp
