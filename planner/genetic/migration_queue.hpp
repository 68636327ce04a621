// Carries migrants from one island to the next, in the same order on every run.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

namespace blomers::planner {

/// Times are `WorkBudget` steps. A receiver asks for what was sent well before its own present, so it
/// waits only for a sender that has fallen far behind.
template <class Migrant>
class MigrationQueue {
 public:
  void send(Migrant migrant, std::int64_t now) {
    const std::lock_guard lock(mutex_);
    if (!abandoned_) in_transit_.emplace_back(now, std::move(migrant));
  }

  /// The sender will send nothing more that is dated before `now`.
  void advance(std::int64_t now) {
    const std::lock_guard lock(mutex_);
    sender_time_ = now;
    advanced_.notify_one();
  }

  /// The sender has stopped.
  void close() { advance(std::numeric_limits<std::int64_t>::max()); }

  /// The receiver has stopped.
  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
  }

  /// The last migrant sent before `time`, unless it was received already.
  std::optional<Migrant> receive(std::int64_t time) {
    std::unique_lock lock(mutex_);
    advanced_.wait(lock, [&] { return sender_time_ >= time; });
    std::optional<Migrant> last;
    for (; !in_transit_.empty() && in_transit_.front().first < time; in_transit_.pop_front()) {
      last = std::move(in_transit_.front().second);
    }
    return last;
  }

 private:
  std::mutex mutex_;
  std::condition_variable advanced_;
  std::deque<std::pair<std::int64_t, Migrant>> in_transit_;
  std::int64_t sender_time_ = 0;
  bool abandoned_ = false;
};

}  // namespace blomers::planner
