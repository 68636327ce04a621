// A verified plan of the queue, and the one way in which it is made.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "planner/model/conversion/plan_record.hpp"
#include "planner/model/pool.hpp"
#include "planner/model/request.hpp"
#include "scheduler/queue/state/jobs/queue.hpp"

namespace blomers::model {
struct NamedProblem;
}

namespace blomers::online {
class Simulator;
}

namespace blomers::queue {

struct StartRules;
struct Window;
struct Backlog;

/// Never changed once made, so any thread may read it.
struct Schedule {
  model::PlanRecord plan;
  std::vector<model::Job> jobs;  ///< what its placements were made of, for explanations
  model::Pool pool;
  std::unordered_map<JobId, std::size_t> positions;  ///< in `jobs` and in `plan.jobs`
  std::vector<std::size_t> by_start;                 ///< the placements that are not running yet
  std::set<JobId> tentative;     ///< they lack a dispatcher, and have only the room that the others leave
  bool has_firm_starts = false;  ///< whether any other job has a task to start
  bool improved = false;         ///< whether the search changed its first plan
  std::shared_ptr<const StartRules> start_rules;  ///< null in an empty schedule
  std::map<JobId, int> revisions;                 ///< of the jobs that had been redefined

  // Only for a queue that is too large to place whole. The jobs outside the window follow the others in
  // `plan.jobs`, by ID.
  std::shared_ptr<const Window> window;
  std::shared_ptr<const Backlog> backlog;
  Seconds lasts{0};  ///< from its origin, until the window should move on even if no command has ended

  const model::PlannedJob* planned(JobId id) const;
  /// The task that has this copy, as it was planned. Null if it was not.
  const model::Task* planned_task(const QueuedJob& job, std::string_view copy) const;
  /// Fills `by_start` from the placements.
  void index_starts();
};

/// `schedule` with no starts for the jobs that have been redefined since it was made.
std::shared_ptr<const Schedule> without_outdated_starts(std::shared_ptr<const Schedule> schedule,
                                                        const Queue& queue);

using Search = std::function<model::Plan(const model::Problem&, const model::Request&)>;

class SearchMemory;

/// Adds to the record of a plan when its jobs will really end. The simulator starts tasks as the scheduler
/// will.
using PredictEnds = std::function<void(const model::NamedProblem&, const model::Plan&, online::Simulator&,
                                       model::PlanRecord&)>;

struct Rules {
  model::Policy policy = model::Policy::earliest_end;
  std::map<std::string, double, std::less<>> shares;  ///< by user; 1 for those not named
  /// May change the copy of a job that is planned, as by learned run times. May be empty.
  std::function<void(const QueuedJob&, model::Job& planned)> revise;
  Search search;  ///< in place of the planner alone, as when other sites help. May be empty.
  std::shared_ptr<SearchMemory> memory;  ///< carries the population from one search to the next. May be null.
  /// For a round of the search, whose schedule is left unfinished unless it is `improved`.
  bool is_round = false;
  PredictEnds predict_ends;              ///< may be empty
  std::shared_ptr<const Window> window;  ///< null to place the whole queue
};

using PoolFor = std::function<model::Pool(std::span<const model::Job>)>;

/// Plans `queue` from `origin` on, starting from the promises of `earlier` if there is one. The jobs that are
/// stopping come first in its lists. Throws an Error if the verifier finds a fault.
Schedule make_schedule(const Queue& queue, const PoolFor& pool_for, const Rules& rules, Timestamp origin,
                       const Schedule* earlier, const model::Request& request);

}  // namespace blomers::queue
