// Fits the nodes' speeds to the times of the tasks that have ended on them, or are still running.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "scheduler/prediction/run_times/learner.hpp"

namespace blomers::run_times {

/// A mixed model: the logarithm of a run time is its family's mean, plus its item's own effect, less that of
/// its node's speed. One item on two nodes compares them well. Unlike items compare them only in numbers.
class SpeedModel {
 public:
  static constexpr std::size_t most_observations = 2048;

  struct Observation {
    std::string node;          ///< empty if its speed is stated; `took` is then at speed 1
    std::uint64_t family = 0;  ///< a hash
    std::uint64_t item = 0;    ///< a hash, which is the same when the same work is repeated
    /// The logarithm of what tells long items of the family from short ones, such as the size of the input.
    /// Long items are sent to fast nodes, which would otherwise seem slow.
    double hint = 0;
    Seconds took{0};  ///< or the age of a running task
  };
  using Speeds = std::map<std::string, NodeSpeed, std::less<>>;

  /// What is known of a node without the observations. With no evidence it is a hint, which they soon
  /// outweigh.
  void set_prior(const std::string& node, NodeSpeed prior);
  void add(Observation ended);
  std::size_t size() const { return ended_.size(); }

  /// Of each node that has a prior or an observation. A running task says that its time is at least its age.
  Speeds fit(std::span<const Observation> running);

 private:
  struct Node {
    NodeSpeed prior;
    NodeSpeed fitted;
  };

  std::map<std::string, Node, std::less<>> nodes_;
  std::deque<Observation> ended_;
};

}  // namespace blomers::run_times
