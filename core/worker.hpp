// Runs slow work off the thread that must stay responsive.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace blomers {

/// A bounded queue served by up to `threads` threads, each started when it is first needed.
/// Destruction drops queued work and waits for running work.
class Worker {
 public:
  /// The token is signalled when the worker is being destroyed. What the work throws is logged.
  using Work = std::function<void(const std::stop_token&)>;

  Worker(std::size_t threads, std::size_t max_waiting) : max_threads_(threads), max_waiting_(max_waiting) {}

  /// False if the queue is full.
  [[nodiscard]] bool submit(Work work);

 private:
  void serve(const std::stop_token& stop);

  std::size_t max_threads_;
  std::size_t max_waiting_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Work> waiting_;
  std::size_t idle_ = 0;
  std::vector<std::jthread> threads_;
};

/// Lowers the priority of this thread, and of those that it starts, permanently.
void lower_thread_priority();

}  // namespace blomers
