// Asks agents for a brief test of their processors, which gives new nodes a speed until real tasks do.
#pragma once

#include "scheduler/prediction/speed_learning.hpp"

namespace blomers::service {

/// A speed for each node that has a score. A score is compared with those of the nodes whose speeds are
/// `known`, or else with the median. Scores that differ by less than noise would give the same speed.
std::map<std::string, double> speeds_from_scores(const std::map<std::string, double>& scores,
                                                 const std::map<std::string, double>& known);

/// No agent is asked while every node's speed is known, and none is asked twice.
class SpeedTests {
 public:
  SpeedTests(wire::EventLoop& loop, nodes::LivePool& pool, SpeedLearning& learning);

 private:
  void ask_agents();
  void suggest_speeds();

  nodes::LivePool& pool_;
  SpeedLearning& learning_;
  std::set<std::string> asked_;
  std::set<std::string> new_nodes_;  ///< whose speeds were not known when they were asked
  std::map<std::string, double> scores_;
  wire::Timer ask_timer_;
  wire::Timer suggest_timer_;
};

}  // namespace blomers::service
