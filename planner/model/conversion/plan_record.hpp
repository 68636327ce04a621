// A self-contained plan, with names for indexes: what is published, drawn and exported.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "planner/model/job_key.hpp"
#include "planner/model/problem.hpp"
#include "planner/model/reason.hpp"

namespace blomers::model {

// All times are seconds from the plan's origin. Work that is already running starts before 0.

struct PlacedTask {
  std::string job;
  std::string task;
  std::string node;
  std::vector<std::string> other_nodes;  ///< of a task that holds several at once
  double start = 0;
  double end = 0;
  int cores = 1;  ///< on each node
  bool running = false;
  JobId job_id = 0;

  JobKey job_key() const { return {job_id, job}; }

  friend bool operator==(const PlacedTask&, const PlacedTask&) = default;
};

struct UnplacedTask {
  std::string job;
  std::string task;
  std::vector<Reason> reasons;
  JobId job_id = 0;

  JobKey job_key() const { return {job_id, job}; }

  friend bool operator==(const UnplacedTask&, const UnplacedTask&) = default;
};

/// Every copy of `task` waits for every copy of each of `after`. Names are as `base_name` gives them.
struct Precedence {
  std::string task;
  std::vector<std::string> after;

  friend bool operator==(const Precedence&, const Precedence&) = default;
};

/// What a prediction of run times rests on, from the weakest to the strongest.
enum class Basis {
  default_guess,
  time_limit,
  estimate,     ///< the user's own
  other_tasks,  ///< how the user's other commands have turned out
  runs,         ///< of the same command
};

/// A scheduler's prediction of a job's real end, which allows for run times that differ from the plan's.
struct EndPrediction {
  double optimistic = 0;  ///< one job in ten ends sooner
  double expected = 0;    ///< the median
  Basis basis = Basis::default_guess;

  friend bool operator==(const EndPrediction&, const EndPrediction&) = default;
};

struct PlannedJob {
  std::string name;
  std::string user;
  int priority = 0;
  std::optional<double> start;  ///< of its first placed task
  std::optional<double> end;    ///< of its last; none if a task is unplaced
  std::optional<double> deadline;
  double lateness = 0;  ///< how far past the deadline its placed tasks run; 0 if on time
  int unplaced = 0;     ///< tasks
  std::vector<Precedence> precedence;
  std::optional<double> cautious_end;  ///< if tasks and outside load run high; only a scheduler gives it
  JobId id = 0;
  std::optional<EndPrediction> prediction;  ///< given with `cautious_end`

  JobKey key() const { return {id, name}; }

  friend bool operator==(const PlannedJob&, const PlannedJob&) = default;
};

struct PlannedNode {
  std::string name;
  std::string site;
  int cores = 1;            ///< that the plan may use
  std::string unavailable;  ///< why it takes no new work

  friend bool operator==(const PlannedNode&, const PlannedNode&) = default;
};

/// Far-off tasks of a large queue, which are planned together and have no nodes or times of their own yet.
struct PlannedBlock {
  std::string job;   ///< the first, if there are several
  std::string task;  ///< empty if there are several
  JobId job_id = 0;
  int jobs = 1;
  int tasks = 0;  ///< counting copies
  double start = 0;
  double end = 0;
  double cores = 0;  ///< the mean that they hold, on all of their nodes together
  std::size_t node_set = 0;

  JobKey job_key() const { return {job_id, job}; }

  friend bool operator==(const PlannedBlock&, const PlannedBlock&) = default;
};

struct PlanRecord {
  Timestamp origin;
  Policy policy = Policy::earliest_end;
  std::string algorithm;
  double makespan = 0;
  double lower_bound = 0;
  std::vector<PlannedNode> nodes;
  std::vector<PlannedJob> jobs;
  std::vector<PlacedTask> placements;
  std::vector<UnplacedTask> unplaced;  ///< for a large queue only some; its jobs have the true counts
  std::vector<PlannedBlock> blocks;
  std::vector<std::vector<std::string>> node_sets;  ///< of the blocks
  int more_jobs = 0;                                ///< that are left out of `jobs`

  /// Whether every task is placed and no job is late.
  bool complete() const;
  std::size_t unplaced_count() const;

  friend bool operator==(const PlanRecord&, const PlanRecord&) = default;
};

JobLabels labels_of(const PlanRecord& plan);

/// Names each job by its label, for a chart or a table that has no place for IDs.
void label_namesakes(PlanRecord& plan);

}  // namespace blomers::model
