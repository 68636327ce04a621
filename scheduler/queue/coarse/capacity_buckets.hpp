// Rough-cut capacity planning: the pool's future as buckets of time, which work fills like a fluid.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "scheduler/queue/coarse/task_kinds.hpp"

namespace blomers::queue {

/// A bucket is 4% as long as its distance from the origin, so a few hundred reach any time. Nodes that the
/// same kinds of task fit on are one pool of cores. Times are seconds from the origin.
class CapacityBuckets {
 public:
  struct Span {
    double start = model::never;
    double end = model::never;  ///< never, if the work finds no room
  };

  /// `kinds` must outlive it.
  CapacityBuckets(const TaskKinds& kinds, Timestamp origin);

  /// Books a running task.
  void hold(const Run& run, std::span<const Claim> claims);
  /// Books copies that each take `time` at speed 1, as early as there is room from `release` on.
  Span book(const TaskKind& kind, std::span<const Claim> limits, double time, int copies, double release);

 private:
  /// How much of something is used in each bucket.
  struct Row {
    std::size_t first = 0;  ///< the bucket of `used[0]`
    std::vector<double> used;
    std::size_t first_open = 0;  ///< those before it are full

    double& in(std::size_t bucket);
  };

  struct NodeClass {
    std::vector<const model::Node*> varying;
    double steady = 0;             ///< the power of the other nodes
    double peak = 0;               ///< of all
    std::vector<double> capacity;  ///< by bucket, as far as it has been asked for
    Row row;
  };

  struct NodeSet {
    std::vector<std::size_t> classes;
    double peak = 0;
    std::size_t first_open = 0;
  };

  /// In copies: what the bucket would take if it were empty, and what it still takes.
  struct Room {
    double whole = 0;
    double left = 0;
  };

  void sort_nodes(const TaskKinds& kinds);
  double capacity_of(NodeClass& nodes, std::size_t bucket);
  double open_share(const model::WeeklyHours& hours, std::size_t bucket);
  double power_in(const model::Node& node, std::size_t bucket);
  Room room_in(std::size_t bucket, NodeSet& set, double work, double time);
  void fill(std::size_t bucket, const NodeSet& set, double work, double copies);

  Timestamp origin_;
  std::vector<NodeClass> classes_;
  std::vector<NodeSet> sets_;
  std::unordered_map<std::string_view, std::pair<const model::Node*, std::size_t>>
      nodes_;  ///< with their classes
  std::unordered_map<std::size_t, Row> rows_;
  std::unordered_map<std::string_view, std::vector<double>>
      open_shares_;  ///< by the hours' text, and by bucket

  /// Of the work that is being booked, with its slots first.
  struct RowDemand {
    Row* row = nullptr;
    double part = 0;
    double seconds = 0;  ///< that a copy takes of the row in the present bucket
  };
  std::vector<RowDemand> demands_;
};

}  // namespace blomers::queue
