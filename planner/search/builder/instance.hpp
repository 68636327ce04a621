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
  const ResourceTable& node_resources() const { return node_resources_; }
  const ResourceTable& pool_resources() const { return pool_resources_; }
  Index task_count() const { return static_cast<Index>(problem_.tasks.size()); }
  Index node_count() const { return static_cast<Index>(problem_.nodes.size()); }

  /// The nodes worth trying for a task, fastest first, then in order. Nodes that are too small are
  /// left out, unless the problem has so many shapes that their lists would fill the memory.
  std::span<const Index> hosts(Index task) const { return hosts_of(task).nodes; }

  /// Whether the node is in the task's set, and at some time large enough.
  bool admits(Index task, Index node) const;
  bool large_enough(Index shape, Index node) const;

  /// The most that the node ever offers, in the resource table's units.
  Units peak(Index node) const { return {&peaks_[node * node_resources_.width()], node_resources_.width()}; }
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
    return bytes > 0 ? mean_route_.latency + bytes * mean_route_.seconds_per_byte : 0;
  }
  Time longest_transfer(double bytes) const {
    return bytes > 0 ? worst_route_.latency + bytes * worst_route_.seconds_per_byte : 0;
  }

 private:
  struct Hosts {
    std::vector<Index> nodes;
    double mean_slowness = 0;
  };
  struct Summary {
    Time mean = 0;
    Time shortest = 0;
  };
  struct Route {
    Time latency = 0;
    double seconds_per_byte = 0;
  };

  const Hosts& hosts_of(Index task) const { return hosts_[hosts_by_shape_[problem_.tasks[task].shape]]; }
  void list_hosts();
  void add_hosts(std::vector<Index> nodes);
  void summarise_durations();
  void measure_routes();

  const model::Problem& problem_;
  Precedence precedence_;
  ResourceTable node_resources_;
  ResourceTable pool_resources_;
  std::vector<double> peaks_;
  std::vector<double> cores_;
  std::vector<double> speeds_;
  std::vector<double> least_cores_;
  std::vector<Time> releases_;
  std::vector<Hosts> hosts_;
  std::vector<Index> hosts_by_shape_;
  std::vector<Summary> summaries_;  ///< of the tasks whose durations are listed
  Route mean_route_;
  Route worst_route_;
};

/// For each task, the longest path from its start to the end of its job's last task, with mean run
/// and transfer times: the upward rank of HEFT.
std::vector<Time> upward_ranks(const Instance& instance);

}  // namespace blomers::planner
