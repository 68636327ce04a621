// Learns how long tasks take from those that have finished, given how fast their nodes are.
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
  static constexpr std::size_t runs_per_family = 1024;
  static constexpr std::size_t max_runs = 50'000;
  static constexpr std::size_t max_families = 2048;
  /// For a task with no guess, and no similar run.
  static constexpr Seconds default_estimate{60};

  /// Call it when the task has ended, and no sooner.
  void learn(const Run& run);

  /// Of one task alone. A Cohort predicts many together.
  Estimate estimate(const Work& work) const;

  /// A task takes its estimate over this. 1 for a node whose speed was never set.
  double speed(std::string_view node) const;

  /// Newest first. They point into the learner, and last until it next changes.
  std::vector<EarlierRun> earlier_runs(std::string_view family, std::size_t most = runs_per_family) const;
  /// Those of the user's that last had a run, latest first.
  std::vector<std::string_view> recent_families(const std::string& user, std::size_t most) const;

  /// Notes how much longer than its run a task held its cores: the time to start it and to hear of its end.
  void learn_overhead(const std::string& user, Seconds overhead);
  Seconds overhead(std::string_view user) const;

  const std::map<std::string, NodeSpeed, std::less<>>& speeds() const { return speeds_; }
  /// The earlier runs on that node count by the new speed too.
  void set_speed(const std::string& node, NodeSpeed speed) { speeds_[node] = speed; }

 private:
  /// A list that is never changed, so that adding a run copies none.
  struct Link {
    Run run;
    std::uint64_t order = 0;
    std::shared_ptr<const Link> older;
  };
  struct Family {
    std::shared_ptr<const Link> newest;
    std::size_t size = 0;
  };

  void drop_oldest(Family& family);

  std::map<std::string, Family, std::less<>> families_;
  std::map<std::string, NodeSpeed, std::less<>> speeds_;
  std::map<std::string, Seconds, std::less<>> overheads_;
  std::uint64_t count_ = 0;
  std::size_t kept_ = 0;
};

}  // namespace blomers::run_times
