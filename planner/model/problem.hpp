// A planning problem in flat form: indexes and numbers, with no names and no I/O.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace blomers::model {

/// A position in one of a problem's tables.
using Index = std::int32_t;
inline constexpr Index none = -1;

/// Seconds from the plan's origin.
using Time = double;
inline constexpr double unlimited = std::numeric_limits<double>::infinity();
inline constexpr Time never = unlimited;

/// An amount of each resource: cores first, then any others (memory, disk, GPUs) in an order that
/// is the same throughout a problem. Amounts missing at the end are 0.
using Amounts = std::vector<double>;

/// What is on offer from `from` until the next step. The last step holds for ever.
struct CapacityStep {
  Time from = 0;
  Amounts amounts;
};

/// Steps in order of time, the first from 0. Owners' hours and limits, and forecasts, are steps.
using Capacity = std::vector<CapacityStep>;

/// What a plan should be best at.
enum class Policy { earliest_end, fewest_late, shortest_wait, even_load, packing, least_slowdown };

/// "earliest-end", "fewest-late", "shortest-wait", "even-load", "packing" or "least-slowdown".
std::string_view policy_name(Policy policy);
/// Throws an InputError that lists the names.
Policy parse_policy(std::string_view name);

struct Problem {
  struct Node {
    Capacity capacity;  ///< before any of this problem's tasks, running ones too
    double speed = 1;
    Index site = 0;                ///< its location
    double bandwidth = unlimited;  ///< bytes a second, to and from any other node
  };

  /// The network link between two locations, in both directions.
  struct Link {
    double bandwidth = unlimited;
    Time latency = 0;
  };

  /// The nodes that a task may use, by software, location and owners' rules. Size is not considered
  /// here, so that many shapes share one set: the planner skips nodes that are too small.
  struct NodeSet {
    std::vector<Index> nodes;        ///< ascending
    std::vector<double> preference;  ///< empty, or one for each node: 0 (least) to 1 (most liked)
  };

  /// What similar tasks need. Share shapes: the planner's tables grow with their number.
  struct Shape {
    Index node_set = 0;
    Amounts demand{1};    ///< held on each of its nodes; demand[0] is the least number of cores
    Amounts pool_demand;  ///< held once, of `Problem::pool_capacity`
    int node_count = 1;   ///< distinct nodes held at once; the slowest sets the duration
    int max_cores = 0;    ///< if above demand[0], the planner picks a whole number in that range
    double serial = 0;    ///< the part of the run time that more cores do not shorten
  };

  /// A barrier: tasks that others wait for. A stage is one gate, shared by all the tasks that follow it,
  /// so that the edges between two stages number the sum of their sizes and not the product.
  struct Gate {
    std::vector<Index> tasks;
    /// Empty, or for each task what it sends to each waiting task, from first node to first node.
    std::vector<double> bytes;
  };

  struct Task {
    Index job = 0;
    Index shape = 0;
    Time estimate = 0;         ///< on a node of speed 1, with the least cores
    Index durations = none;    ///< if set, where its times start in `Problem::durations`
    std::vector<Index> after;  ///< gates. No cycles; tasks may be in any order
  };

  struct Job {
    Index user = 0;
    int priority = 0;           ///< higher is more urgent
    Time release = 0;           ///< no task starts earlier, nor before 0
    Time deadline = never;      ///< soft: a job that cannot meet it is planned late
    Time promised_end = never;  ///< what its user was told; delayed only for a significant gain
    Time age = 0;               ///< how long before 0 it was submitted and released
  };

  struct User {
    double share = 1;
    double usage = 0;  ///< core-seconds used lately, which count against the share
  };

  /// A task that has started. It keeps this place whatever its predecessors, node set and the
  /// capacity say. One that has ended (`end` <= 0) holds nothing, but its data lies on its node.
  struct Running {
    Index task = 0;
    std::vector<Index> nodes;
    Time start = 0;
    Time end = 0;
    double cores = 1;  ///< on each node
  };

  std::vector<Node> nodes;
  Capacity pool_capacity;  ///< of resources that belong to no node, such as licences; may be empty
  Index site_count = 1;
  std::vector<Link> links;  ///< empty, or site_count x site_count; the diagonal is within a location

  std::vector<NodeSet> node_sets;
  std::vector<Shape> shapes;
  std::vector<Gate> gates;
  std::vector<Task> tasks;
  /// Times that replace estimate / speed: for a task, one for each node of its set, in that order.
  std::vector<Time> durations;
  std::vector<Job> jobs;
  std::vector<User> users;  ///< may be empty: then all jobs are one user's
  std::vector<Running> running;
  Policy policy = Policy::earliest_end;

  const Shape& shape_of(Index task) const { return shapes[tasks[task].shape]; }
  const NodeSet& node_set_of(Index task) const { return node_sets[shape_of(task).node_set]; }

  /// The run time with the least cores, on a node of the task's set.
  Time duration(Index task, Index node) const;

  /// The same with `cores` cores, by Amdahl's law.
  Time duration(Index task, Index node, double cores) const;

  /// 0 on one node or with no data. Otherwise the link's latency, plus the size over the least of
  /// the two nodes' and the link's bandwidths. Transfers do not slow each other.
  Time transfer_time(double bytes, Index from, Index to) const;
};

/// The factor by which `cores` cores shorten a task of this shape.
double core_scaling(const Problem::Shape& shape, double cores);

}  // namespace blomers::model
