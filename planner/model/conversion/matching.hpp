// Which nodes may take a task, by its needs and their owners' rules, and why the others may not.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"
#include "planner/model/problem.hpp"
#include "planner/model/reason.hpp"

namespace blomers::model {

/// Equivalent nodes and tasks are matched only once. The pool must outlive it.
class Matcher {
 public:
  explicit Matcher(const Pool& pool);

  /// The index in `node_sets()` of the nodes that admit the task, whatever their size.
  Index node_set(const Task& task, const std::string& user);
  const std::vector<Problem::NodeSet>& node_sets() const { return node_sets_; }

  /// Why a copy of `estimate` fits nowhere, with the decisive reason first; nothing if it fits somewhere.
  const std::vector<Reason>& obstacles(const Task& task, const std::string& user, Seconds estimate);

  /// Why some nodes cannot take it, even if others can. Only the nodes that miss it most narrowly count.
  std::vector<Reason> refusals(const Task& task, const std::string& user, Seconds estimate);

  /// The nodes that admit it and are large enough.
  std::vector<Index> fitting_nodes(const Task& task, const std::string& user, Seconds estimate);

 private:
  /// Nodes that differ in nothing but their names.
  struct NodeClass {
    std::vector<Index> nodes;
    Sizes offered;
    Seconds longest_open;
  };

  /// The outcome of matching one user's needs and preferences.
  struct Admission {
    Index node_set = 0;
    std::vector<std::pair<Index, int>> classes;  ///< each with how many of its nodes are admitted
  };

  using AdmissionKey = std::tuple<std::vector<Requirement>, std::vector<Requirement>, std::string>;
  using ObstacleKey = std::tuple<const Admission*, Sizes, int, int, double, Seconds>;

  const std::vector<bool>& nodes_meeting(const Requirement& requirement);
  Admission& admission(const Task& task, const std::string& user);
  Problem::NodeSet admitted_nodes(const Task& task, const std::string& user);
  int count_fitting(Admission& admitted, const Task& task, Seconds estimate) const;

  /// Calls `refuse` with each way in which the class is too small for the task.
  template <class Refuse>
  void check_size(const NodeClass& node_class, const Task& task, Seconds estimate, Refuse refuse) const;

  const Pool& pool_;
  bool any_hours_ = false;
  bool any_users_ = false;
  std::vector<NodeClass> classes_;
  std::vector<Index> class_of_;
  std::vector<Problem::NodeSet> node_sets_;
  std::multimap<std::size_t, Index> node_sets_by_hash_;
  std::map<Requirement, std::vector<bool>> meeting_;
  std::map<AdmissionKey, Admission, std::less<>> admissions_;
  std::map<ObstacleKey, std::vector<Reason>> obstacles_;
};

/// The run time of a copy of `estimate` on a node of `speed` with `cores` cores.
Seconds run_time(const Task& task, Seconds estimate, double speed, int cores);

/// The node's speed for this task. Outside load slows only the part of a run that needs a processor.
double speed_for(const Task& task, const Node& node);

/// Each copy's part of the task's estimate and output: 1, unless the work is divided.
std::vector<double> copy_parts(const Task& task);

/// The estimate of a copy with this part.
Seconds copy_estimate(const Task& task, double part);

}  // namespace blomers::model
