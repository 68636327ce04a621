// Applies the rules to readings of nodes and jobs, and keeps the violations from one round to the next.
#pragma once

#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "scheduler/alerts/detection/job_checks.hpp"
#include "scheduler/alerts/detection/node_checks.hpp"

namespace blomers::alerts {

/// A violation ends only when a reading shows that it is over, or when it is closed for a stated reason.
class RuleEvaluator {
 public:
  /// `rules` may change between calls, and must outlive this.
  RuleEvaluator(const Clock& clock, const Rules& rules) : clock_(clock), rules_(rules) {}

  /// Carries on with a violation from before a restart, and gives it its ID.
  void restore(Violation& violation);

  void check(const NodeReading& node);
  /// Forgets the nodes for whose IDs `is_gone` holds, and gives those IDs.
  std::vector<std::string> forget_nodes(const std::function<bool(const std::string&)>& is_gone);

  /// `jobs` must include those that are `watched_jobs`.
  void check(std::span<const JobReading> jobs);
  std::vector<std::int64_t> watched_jobs() const;

  // For the faults of the site itself, which other parts of the scheduler find.
  void raise(std::string_view rule, const Subject& site, const std::string& message);
  void resolve(std::string_view rule) { site_.resolve(rule); }
  void close(std::string_view rule, const std::string& reason) { site_.close(round(), rule, reason); }

  /// Valid until the next change. It tells of each violation that was closed once.
  Evaluation take_evaluation();

  /// Of a node's ID.
  AnomalyDetector& detector(const std::string& node) { return nodes_[node].detector; }
  /// Up to `most` of the nodes whose detectors have learned something since they were last given.
  std::vector<std::string> take_learners(std::size_t most);

 private:
  Round round() { return {rules_, clock_.monotonic(), last_id_, closed_}; }

  const Clock& clock_;
  const Rules& rules_;
  ViolationId last_id_ = 0;
  std::map<ViolationId, std::string> closed_;
  std::unordered_map<std::string, NodeChecks> nodes_;
  std::set<std::string> down_nodes_;  ///< names
  std::set<std::string> learners_;
  std::map<std::int64_t, JobChecks> jobs_;
  Conditions site_;
};

}  // namespace blomers::alerts
