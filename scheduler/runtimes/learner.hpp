// Learns how long tasks take, and how fast nodes are, from the tasks that have finished.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "scheduler/runtimes/precedent.hpp"

namespace blomers::runtimes {

struct NodeSpeed {
  double logarithm = 0;
  double evidence = 0;  ///< the inverse of its variance, beyond the prior's
};

/// Pure: it knows only what it is told, in the order in which it is told. Its size is bounded.
class Learner {
 public:
  static constexpr std::size_t runs_per_family = 64;
  static constexpr std::size_t max_families = 4096;
  /// For a task with no guess, whose like has never run.
  static constexpr Seconds default_estimate{60};

  /// Call it when the task has ended, and no sooner.
  void learn(const Run& run);

  Estimate estimate(const Work& work) const;
  /// For each copy of a sweep, whose parameters are added to the work's. Far cheaper than one by one.
  std::vector<Estimate> estimate(const Work& work, std::span<const Parameters> copies) const;

  /// A task takes its estimate over this. 1 until the node has run work that other nodes have too.
  double speed(std::string_view node) const;

  // For storing a learner, and bringing it back.
  const std::map<std::string, NodeSpeed, std::less<>>& speeds() const { return speeds_; }
  void restore(const std::string& node, NodeSpeed speed) { speeds_[node] = speed; }
  /// As `learn`, but leaves the speeds alone.
  void restore(const Run& run);

 private:
  struct Family {
    std::deque<Run> runs;  ///< newest first, with the command's numbers among the parameters
    std::uint64_t touched = 0;
  };

  std::vector<Precedent> precedents(const std::string& family) const;
  void learn_speed(const Run& run);

  std::map<std::string, Family, std::less<>> families_;
  std::map<std::string, NodeSpeed, std::less<>> speeds_;
  std::uint64_t count_ = 0;
};

/// Runs of one family are compared: the user's, of the same command but for the numbers in it.
std::string family_of(const Work& work);

}  // namespace blomers::runtimes
