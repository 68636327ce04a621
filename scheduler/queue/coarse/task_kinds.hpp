// Sorts the waiting tasks of a queue into kinds, and says how much of the pool a copy of each takes.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "planner/model/conversion/matching.hpp"
#include "planner/model/limits.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::queue {

/// What a running copy holds of one thing that is scarce, such as the pool's GPUs or a user's quota.
struct Claim {
  std::size_t row = 0;  ///< numbers those things
  double part = 0;      ///< of all there is
};

struct TaskKind {
  bool fits = false;         ///< anywhere; if not, the rest means nothing
  std::size_t node_set = 0;  ///< on which it fits
  double cores = 1;          ///< on all of its nodes
  double speed = 1;          ///< the mean of its slots
  Claim slots;               ///< of the places where it could run, which similar kinds share
  std::vector<Claim> resources;
};

class TaskKinds {
 public:
  /// `jobs` are all that will be asked about.
  TaskKinds(std::span<const QueuedJob* const> jobs, const PoolFor& pool_for);
  TaskKinds(const TaskKinds&) = delete;
  TaskKinds& operator=(const TaskKinds&) = delete;

  /// Of a task with copies that have not ended.
  const TaskKind& of(const QueuedJob& job, std::size_t position) const {
    return kinds_.at(job.definition().facts(position).demand_kind);
  }
  /// Its quotas, and the limits on its job's running tasks.
  std::vector<Claim> limits_of(const QueuedJob& job, std::size_t position);

  const model::Pool& pool() const { return pool_; }
  const std::vector<std::vector<model::Index>>& node_sets() const { return node_sets_; }
  /// The cores on offer, each weighted by its speed.
  double power() const { return power_; }

 private:
  /// The nodes, the resources, and the binary orders of magnitude of the slots, the cores and the time.
  using Similarity = std::tuple<std::size_t, std::vector<std::size_t>, int, int, int>;

  TaskKind describe(const model::Job& specimen, model::Matcher& matcher);
  Claim resource_claim(const std::string& name, double amount);
  template <class Key>
  std::size_t row_in(std::map<Key, std::size_t>& rows, const Key& key);

  model::Pool pool_;
  model::Limits limits_{pool_};
  std::unordered_map<std::uint64_t, TaskKind> kinds_;
  std::vector<std::vector<model::Index>> node_sets_;
  std::map<std::vector<model::Index>, std::size_t> node_set_numbers_;
  std::map<std::string, double, std::less<>> totals_;  ///< of each resource
  std::map<std::string, std::size_t> resource_rows_;
  std::map<Similarity, std::size_t> slot_rows_;
  std::map<model::Limit, std::size_t> limit_rows_;
  std::size_t row_count_ = 0;
  double power_ = 0;
  bool has_closing_times_ = false;  ///< so that a short task may fit where a long one does not
};

}  // namespace blomers::queue
