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
template <class Machine>
class LoopAdapter {
 public:
  template <class... Arguments>
  LoopAdapter(wire::EventLoop& loop, const Clock& clock, Arguments&&... arguments)
      : loop_(loop),
        clock_(clock),
        machine_(std::forward<Arguments>(arguments)...),
        timer_(loop, stepper(false)) {
    watch();
  }

  const Machine& machine() const { return machine_; }

  /// Any call on the machine may close its descriptor, or change what it waits for.
  void call(const auto& action) {
    readable_.reset();
    writable_.reset();
    action(machine_, clock_.monotonic());
    watch();
  }

 private:
  wire::Callback stepper(bool ready) {
    return [this, ready] { call([ready](Machine& machine, Instant now) { machine.step(ready, now); }); };
  }

  void watch() {
    const pollfd poll_fd = machine_.poll_fd();
    const int events = poll_fd.fd < 0 ? 0 : poll_fd.events;
    if (events & POLLIN) readable_.emplace(loop_, wire::Watch::Kind::readable, poll_fd.fd, stepper(true));
    if (events & POLLOUT) writable_.emplace(loop_, wire::Watch::Kind::writable, poll_fd.fd, stepper(false));
    if (machine_.due() == Instant::max()) return timer_.cancel();
    timer_.start(std::max(machine_.due() - clock_.monotonic(), Seconds{0}));
  }

  wire::EventLoop& loop_;
  const Clock& clock_;
  Machine machine_;
  wire::Timer timer_;
  std::optional<wire::Watch> readable_;
  std::optional<wire::Watch> writable_;
};

}  // namespace blomers::snmp
