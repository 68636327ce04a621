// Applies the rules for jobs to one job.
#pragma once

#include <map>
#include <set>
#include <string>

#include "scheduler/alerts/detection/conditions.hpp"
#include "scheduler/alerts/detection/readings.hpp"

namespace blomers::alerts {

class JobChecks {
 public:
  /// `down_nodes` are names.
  void check(const JobReading& job, const std::set<std::string>& down_nodes, const Round& round);

  Conditions conditions;

 private:
  void follow_nodes(const JobReading& job, const std::set<std::string>& down_nodes, Instant now);
  void check_deadline(const JobReading& job, const Round& round);
  void check_start(const JobReading& job, const Round& round);
  void check_stuck(const JobReading& job, const Round& round);
  void check_end(const JobReading& job, const Round& round);
  /// `cause` is a word for what is wrong with the job, and `alike` for what other jobs may share.
  Violation violation_of(const JobReading& job, Severity severity, const std::string& words,
                         std::string_view cause, std::string alike) const;

  std::map<std::string, Instant> used_nodes_;  ///< when a task of it last ran on each
  std::string lost_node_;                      ///< one of those that has gone down, and still is
};

}  // namespace blomers::alerts
