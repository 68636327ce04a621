#include "wire/net/executor.hpp"

#include "wire/net/event_loop.hpp"

namespace blomers::wire {
namespace {

class LoopTimer final : public Executor::Timer {
 public:
  LoopTimer(EventLoop& loop, Callback callback) : timer_(loop, std::move(callback)) {}

  void start(Seconds delay) override { timer_.start(delay); }
  void cancel() override { timer_.cancel(); }
  bool pending() const override { return timer_.pending(); }

 private:
  wire::Timer timer_;
};

class LoopExecutor final : public Executor {
 public:
  LoopExecutor(EventLoop& loop, const Clock& clock) : loop_(loop), clock_(clock) {}

  Timestamp utc() const override { return clock_.utc(); }
  Instant monotonic() const override { return clock_.monotonic(); }
  std::unique_ptr<Timer> make_timer(Callback callback) override {
    return std::make_unique<LoopTimer>(loop_, std::move(callback));
  }
  Submit make_worker(std::size_t max_waiting) override {
    return std::bind_front(&Worker::submit, std::make_shared<Worker>(1, max_waiting));
  }
  void post(Callback callback) override { loop_.post(std::move(callback)); }

 private:
  EventLoop& loop_;
  const Clock& clock_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(EventLoop& loop, const Clock& clock) {
  return std::make_unique<LoopExecutor>(loop, clock);
}

}  // namespace blomers::wire
