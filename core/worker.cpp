#include "core/worker.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "core/log.hpp"

namespace blomers {

bool Worker::submit(Work work) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() >= max_waiting_) return false;
  waiting_.push_back(std::move(work));
  if (idle_ < waiting_.size() && threads_.size() < max_threads_) {
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }
  arrived_.notify_one();
  return true;
}

void Worker::serve(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_;
    arrived_.wait(lock, stop, [this] { return !waiting_.empty(); });
    --idle_;
    if (stop.stop_requested()) return;
    const Work work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    log::failures_of([&] { work(stop); });
  }
}

void lower_thread_priority() {
  ::setpriority(PRIO_PROCESS, ::gettid(), 10);  // on Linux each thread has its own
}

}  // namespace blomers
