// Turns an event loop on a thread of its own, for as long as it lives.
#pragma once

#include <thread>

#include "wire/net/event_loop.hpp"

namespace blomers::wire {

/// Make it after all that is on the loop, so that it is destroyed first.
class LoopThread {
 public:
  explicit LoopThread(EventLoop& loop) : loop_(loop), thread_([&loop] { loop.run(); }) {}
  LoopThread(const LoopThread&) = delete;
  LoopThread& operator=(const LoopThread&) = delete;
  ~LoopThread() { loop_.stop(); }

 private:
  EventLoop& loop_;
  std::jthread thread_;
};

}  // namespace blomers::wire
