// Learns how long tasks take, and how fast nodes are, from the tasks that have finished.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "scheduler/prediction/run_times/earlier_run.hpp"

namespace blomers::run_times {

struct NodeSpeed {
  double logarithm = 0;
  double evidence = 0;  ///< the inverse of its variance, beyond the prior's
};

/// Pure: it knows only what it is told. Its size is bounded, and copies share their runs.
class Learner {
 public:
  static constexpr std::size_t runs_per_family = 64;
  static constexpr std::size_t max_families = 2048;
  /// For a task with no guess, and no similar run.
  static constexpr Seconds default_estimate{60};

  /// Call it when the task has ended, and no sooner.
  void learn(const Run& run);

  /// For many, an Estimator is far cheaper.
  Estimate estimate(const Work& work) const;

  /// A task takes its estimate over this. 1 until the node has run work that other nodes have too.
  double speed(std::string_view node) const;

  /// Newest first. They point into the learner, and last until it next changes.
  std::vector<EarlierRun> earlier_runs(std::string_view family) const;

  // For storing a learner, and bringing it back.
  const std::map<std::string, NodeSpeed, std::less<>>& speeds() const { return speeds_; }
  void restore(const std::string& node, NodeSpeed speed) { speeds_[node] = speed; }
  /// As `learn`, but leaves the speeds alone.
  void restore(const Run& run);

 private:
  using Runs = std::vector<std::shared_ptr<const Run>>;
  struct Family {
    std::shared_ptr<const Runs> runs;
    std::uint64_t touched = 0;
  };

  void learn_speed(const Run& run);

  std::map<std::string, Family, std::less<>> families_;
  std::map<std::string, NodeSpeed, std::less<>> speeds_;
  std::uint64_t count_ = 0;
};

}  // namespace blomers::run_times
