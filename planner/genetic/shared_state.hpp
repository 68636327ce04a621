// What the islands of one search share: the ring of migration queues, and the best individual so far.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include "planner/genetic/migration_queue.hpp"
#include "planner/genetic/operators.hpp"

namespace blomers::planner {

/// Called with each new best individual, from the islands' threads, one call at a time.
template <class Operators>
using OnImprovement = std::function<void(const Individual<Operators>&)>;

template <class Operators>
class SharedState {
 public:
  using Member = Individual<Operators>;

  SharedState(std::size_t islands, OnImprovement<Operators> on_improvement)
      : queues_(islands), on_improvement_(std::move(on_improvement)) {}

  std::size_t size() const { return queues_.size(); }
  MigrationQueue<Member>& outbox(std::size_t island) { return queues_[island]; }
  MigrationQueue<Member>& inbox(std::size_t island) { return queues_[(island + size() - 1) % size()]; }

  /// Of equal costs, the one found with least work wins, whichever thread came first.
  void deliver(const Member& member, bool is_optimal, std::int64_t budget, std::size_t island) {
    const std::lock_guard lock(mutex_);
    const bool gained = !best_ || (!is_optimal_ && member.cost < best_->cost);
    const bool tied = !gained && (is_optimal_ ? is_optimal : !(best_->cost < member.cost));
    if (!gained && !(tied && std::pair(budget, island) < found_at_)) return;
    best_ = member;
    is_optimal_ = is_optimal;
    found_at_ = {budget, island};
    if (is_optimal) end_at(budget);
    if (gained && on_improvement_) on_improvement_(member);
  }

  /// Once one island is at the bound, the others go on only while they could still tie with less work.
  bool ended(std::int64_t budget) const { return budget > end_.load(std::memory_order_relaxed); }
  void end_at(std::int64_t budget) { end_ = std::min(end_.load(), budget); }

  /// After the islands have stopped.
  Member take_best() { return std::move(*best_); }

 private:
  std::vector<MigrationQueue<Member>> queues_;
  OnImprovement<Operators> on_improvement_;
  std::mutex mutex_;
  std::optional<Member> best_;
  bool is_optimal_ = false;
  std::pair<std::int64_t, std::size_t> found_at_;  ///< The work spent and the island.
  std::atomic<std::int64_t> end_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace blomers::planner
