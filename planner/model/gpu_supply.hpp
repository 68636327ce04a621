// Which of a node's GPUs suit a need, and the columns that keep a plan within them.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "planner/model/gpus.hpp"
#include "planner/model/pool.hpp"
#include "planner/model/problem.hpp"
#include "planner/model/reason.hpp"

namespace blomers::model {

/// A larger amount of the resource "gpu" is only counted, and has no devices.
constexpr int max_gpus_on_a_node = 64;

/// Whether it could be a number or a UUID, and so is safe in a list or a variable.
bool is_gpu_id(std::string_view text);

Bytes free_memory(const Gpu& gpu);

/// Whether a plan may count on it, and it is of the right model with enough memory free.
bool suits(const Gpu& gpu, const GpuFilter& filter);
int suitable_gpus(const Node& node, const GpuFilter& filter);

/// How many of the node's GPUs the need takes: its count, or less if it shares them.
double gpu_weight(const Requirement& need, const Node& node);

/// Why the node has too few for the need.
Reason gpu_shortage(const Requirement& need, const Node& node);

/// Sets the node's resource "gpu" from its devices, if it has any.
void count_gpus(Node& node);

/// Makes the node's GPUs those that the entry declares, if it speaks of any. Each keeps what was measured of
/// it, unless the entry says otherwise.
void declare_gpus(const NodeEntry& entry, Node& node);

/// Columns for what the plain count of GPUs cannot say; none unless some task has a filter.
///
/// On each node, the tasks that can use only a certain set of its GPUs must fit in that set (Hall's
/// condition). Nodes whose conditions weigh the tasks alike share a column, and the others have ample of it.
class GpuColumns {
 public:
  /// The pool must outlive it.
  GpuColumns(std::span<const Job> jobs, const Pool& pool);

  void append_demand(Amounts& amounts, const Task& task) const;
  void append_offer(Amounts& amounts, const Node& node) const;

 private:
  using Weights = std::vector<double>;  ///< by need

  void add_conditions(const Node& node);
  void add_condition(const Node& node, Weights weights, int gpus);

  std::vector<Requirement> needs_;  ///< sorted
  std::vector<Weights> columns_;
  std::unordered_map<const Node*, std::map<std::size_t, int>> offers_;  ///< by column
};

}  // namespace blomers::model
