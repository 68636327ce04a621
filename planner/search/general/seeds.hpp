// The initial priority lists: HEFT's upward rank, and variants for deadlines, priorities and policies.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "planner/search/general/objective.hpp"
#include "planner/search/general/priority_list.hpp"

namespace blomers::planner {

/// The cost of using a closed node: more than any plan lasts, yet small enough to leave times their
/// precision.
inline constexpr Time closed_node_cost = 1e8;

class Seeds {
 public:
  Seeds(const Instance& instance, const Objective& objective);

  /// The best guess without a search.
  PriorityList first() const;

  /// Those worth trying next, in that order. HEFT is among them.
  std::vector<PriorityList> others() const;

  /// A task moves in the list by up to `disorder` times its length.
  PriorityList random(double disorder, Random& random) const;

 private:
  enum class Deadlines { ignored, first, first_if_they_fit };

  struct Options {
    Deadlines deadlines = Deadlines::first;
    bool by_job = false;         ///< short jobs first, and users' turns by whole jobs
    double width_weight = 0;     ///< how far tasks of many cores move ahead, since they fit few gaps
    std::size_t open_nodes = 1;  ///< under packing
  };

  PriorityList make(const Options& options) const;
  PriorityList blank() const;
  std::vector<char> urgent_jobs(Deadlines deadlines) const;
  std::vector<Index> order(const Options& options) const;
  std::vector<Time> opening_costs(std::size_t open_nodes) const;
  std::size_t nodes_for_deadlines() const;
  double power(Index node) const;

  const Instance& instance_;
  const model::Problem& problem_;
  const Objective& objective_;
  std::vector<Time> ranks_;
  std::vector<Index> by_deadline_;  ///< the jobs that can meet theirs
  std::vector<Index> by_power_;     ///< the nodes, strongest first
};

}  // namespace blomers::planner
