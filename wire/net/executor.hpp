// The clock, timers and worker threads that logic is handed, so that a test can run it in virtual time.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "core/clock.hpp"
#include "core/worker.hpp"

namespace blomers::wire {

class EventLoop;

/// Callbacks run one at a time, on the executor's thread.
class Executor : public Clock {
 public:
  /// As `wire::Timer`.
  class Timer {
   public:
    virtual ~Timer() = default;
    virtual void start(Seconds delay) = 0;
    virtual void cancel() = 0;
    virtual bool pending() const = 0;
  };
  /// As `Worker::submit`, on one thread that it owns.
  using Submit = std::function<bool(Worker::Work)>;

  virtual std::unique_ptr<Timer> make_timer(std::function<void()> callback) = 0;
  virtual Submit make_worker(std::size_t max_waiting) = 0;
  /// From any thread: runs `callback` on the executor's thread, later.
  virtual void post(std::function<void()> callback) = 0;
};

/// The real one. The loop and the clock must outlive it.
std::unique_ptr<Executor> make_executor(EventLoop& loop, const Clock& clock);

}  // namespace blomers::wire
