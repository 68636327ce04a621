// A problem with the tables that placing its tasks needs. Made once, then shared by all threads.
#pragma once

#include <span>
#include <vector>

#include "planner/search/builder/precedence.hpp"
#include "planner/search/builder/resource_table.hpp"

namespace blomers::planner {

class Instance {
 public:
  /// `problem` must outlive it.
  explicit Instance(const model::Problem& problem);

  const model::Problem& problem() const { return problem_; }
  const Precedence& precedence() const { return precedence_; }
  const ResourceTable& node_ledger() const { return node_ledger_; }
  const ResourceTable& pool_ledger() const { return pool_ledger_; }
  Index task_count() const { return static_cast<Index>(problem_.tasks.size()); }
  Index node_count() const { return static_cast<Index>(problem_.nodes.size()); }

  /// The nodes worth trying for a task, fastest first, then in order. Nodes that are too small are
  /// left out, unless the problem has so many shapes that their lists would fill the memory.
  std::span<const Index> hosts(Index task) const { return hosts_of(task).nodes; }

  /// Whether the node is in the task's set, and at some time large enough.
  bool admits(Index task, Index node) const;
  bool large_enough(Index shape, Index node) const;

  /// The most that the node ever offers, in the ledger's units.
  Units peak(Index node) const { return {&peaks_[node * node_ledger_.width()], node_ledger_.width()}; }
  double cores(Index node) const { return cores_[node]; }
  double least_cores(Index task) const { return least_cores_[problem_.tasks[task].shape]; }

  /// With the least cores.
  Time duration(Index task, Index node) const {
    const model::Problem::Task& entry = problem_.tasks[task];
    return entry.durations == none ? entry.estimate / speeds_[node] : problem_.duration(task, node);
  }
  Time duration(Index task, Index node, double cores) const {
    return cores <= least_cores(task) ? duration(task, node) : problem_.duration(task, node, cores);
  }
  Time mean_duration(Index task) const;
  /// On the task's best node, with as many cores as it can use.
  Time shortest_duration(Index task) const;

  /// From 0 for a node that the task likes best, to 1.
  double dislike(Index task, Index node) const;

  Time release(Index task) const { return releases_[problem_.tasks[task].job]; }

  /// Between two nodes taken at random.
  Time mean_transfer(double bytes) const {
    return bytes > 0 ? mean_way_.latency + bytes * mean_way_.pace : 0;
  }
  Time longest_transfer(double bytes) const {
    return bytes > 0 ? worst_way_.latency + bytes * worst_way_.pace : 0;
  }

 private:
  struct Hosts {
    std::vector<Index> nodes;
    double mean_slowness = 0;
  };
  struct Way {
    Time latency = 0;
    double pace = 0;  ///< seconds a byte
  };

  const Hosts& hosts_of(Index task) const { return hosts_[hosts_by_shape_[problem_.tasks[task].shape]]; }
  void list_hosts();
  void add_hosts(std::vector<Index> nodes);
  void measure_ways();

  const model::Problem& problem_;
  Precedence precedence_;
  ResourceTable node_ledger_;
  ResourceTable pool_ledger_;
  std::vector<double> peaks_;
  std::vector<double> cores_;
  std::vector<double> speeds_;
  std::vector<double> least_cores_;
  std::vector<Time> releases_;
  std::vector<Hosts> hosts_;
  std::vector<Index> hosts_by_shape_;
  Way mean_way_;
  Way worst_way_;
};

/// For each task, the longest way from its start to the end of its job's last task, with mean run
/// and transfer times: the upward rank of HEFT.
std::vector<Time> upward_ranks(const Instance& instance);

}  // namespace blomers::planner
