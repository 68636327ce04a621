// What the islands of one search share: the ring of straits, and the best individual so far.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include "planner/genetic/migration_queue.hpp"
#include "planner/genetic/operators.hpp"

namespace blomers::planner {

/// Told of each individual that beats all before it, from the islands' threads, one call at a time.
template <class B>
using Delivery = std::function<void(const Individual<B>&)>;

template <class B>
class SharedState {
 public:
  using Member = Individual<B>;

  SharedState(std::size_t islands, Delivery<B> delivery)
      : straits_(islands), delivery_(std::move(delivery)) {}

  std::size_t size() const { return straits_.size(); }
  MigrationQueue<Member>& strait_from(std::size_t island) { return straits_[island]; }
  MigrationQueue<Member>& strait_to(std::size_t island) { return straits_[(island + size() - 1) % size()]; }

  /// Of equal costs, the one found with least effort wins, whichever thread came first.
  void deliver(const Member& member, bool unbeatable, std::int64_t effort, std::size_t island) {
    const std::lock_guard lock(mutex_);
    const bool gained = !best_ || (!unbeatable_ && member.cost < best_->cost);
    const bool tied = !gained && (unbeatable_ ? unbeatable : !(best_->cost < member.cost));
    if (!gained && !(tied && std::pair(effort, island) < found_at_)) return;
    best_ = member;
    unbeatable_ = unbeatable;
    found_at_ = {effort, island};
    if (unbeatable) end_at(effort);
    if (gained && delivery_) delivery_(member);
  }

  /// Once one island is at the bound, the others go on only while they could still tie with less effort.
  bool ended(std::int64_t effort) const { return effort > end_.load(std::memory_order_relaxed); }
  void end_at(std::int64_t effort) { end_ = std::min(end_.load(), effort); }

  /// After the islands have stopped.
  Member take_best() { return std::move(*best_); }

 private:
  std::vector<MigrationQueue<Member>> straits_;
  Delivery<B> delivery_;
  std::mutex mutex_;
  std::optional<Member> best_;
  bool unbeatable_ = false;
  std::pair<std::int64_t, std::size_t> found_at_;  ///< The effort and the island.
  std::atomic<std::int64_t> end_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace blomers::planner
