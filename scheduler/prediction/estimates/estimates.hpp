// What has been learned, in a plan's terms: the run times and memory of a queue's tasks, and the ends of
// those that run.
#pragma once

#include <deque>
#include <functional>

#include "planner/model/conversion/plan_record.hpp"
#include "scheduler/prediction/estimates/similar_tasks.hpp"
#include "scheduler/prediction/run_times/cohort.hpp"
#include "scheduler/prediction/run_times/learner.hpp"

namespace blomers::prediction {

/// For one plan. The learner and the jobs must outlive it; only the ends of their running tasks may change.
class Estimates {
 public:
  /// Gives a node by its name, with its present speed, or null.
  using NodeFinder = std::function<const model::Node*(const std::string&)>;

  /// Turns a running copy's whole time, as its cohort has it, into its end.
  struct Progress {
    std::size_t member = 0;
    Timestamp resumes;  ///< now, unless it is frozen
    double pace = 1;    ///< real seconds for each of the cohort's
    Timestamp latest = Timestamp::max();
  };

  /// All that is known of one task with a command.
  struct Known {
    const SimilarTasks::Entry* entry = nullptr;
    const run_times::Cohort* cohort = nullptr;
    std::size_t group = 0;
    std::size_t first = 0;  ///< its first member in the cohort
    int members = 0;        ///< fewer than its copies if it has very many
    int copies = 0;
    const Known* upstream = nullptr;  ///< each of its copies follows the one there at the same position
    model::Basis fallback = model::Basis::default_guess;
    std::optional<double> cpu_share;
    Bytes memory;                     ///< to plan with, if its like has used more than it asks for
    std::map<int, Progress> running;  ///< by copy
    std::vector<Seconds> planned;     ///< one for each copy, or one for all

    std::size_t member_of(int copy) const;
    model::Basis basis_of(int copy) const;
    Seconds planned_of(int copy) const { return planned[planned.size() > 1 ? copy : 0]; }
    Timestamp end_of(const Progress& progress, Seconds whole) const;
  };

  /// With no `nodes`, nothing is learned from running tasks.
  Estimates(const run_times::Learner& learner, std::span<const queue::QueuedJob* const> jobs, Timestamp now,
            NodeFinder nodes = {}, model::Policy policy = model::Policy::earliest_end,
            Selection selection = {});
  Estimates(const Estimates&) = delete;
  Estimates& operator=(const Estimates&) = delete;

  /// Revises the planner's copy of a job, or of some of its tasks. A reservation's time is its user's choice.
  void revise(const queue::QueuedJob& job, model::Job& planned) const;
  /// Sets the expected ends of the job's running commands.
  void revise_ends(queue::QueuedJob& job) const;

  /// Null for a reservation, or a task of another job.
  const Known* find(queue::JobId job, std::string_view copy) const;
  const model::Node* node(const std::string& name) const { return nodes_ ? nodes_(name) : nullptr; }
  std::size_t groups() const { return groups_.size(); }
  const run_times::Learner& learner() const { return learner_; }

 private:
  std::vector<run_times::CohortRun> runs_for(const SimilarTasks& group) const;
  void predict(std::size_t position, std::vector<run_times::CohortRun> runs);
  void add_members(Known& known, std::vector<run_times::Member>& members) const;
  void add_running(Known& known, const std::string& copy, std::vector<run_times::Member>& members) const;
  const Known* upstream_of(const Known& known) const;
  std::pair<run_times::Fallback, model::Basis> fallback_for(const SimilarTasks& group);
  run_times::EstimateBias& bias_of(const std::string& user);
  void set_planned(Known& known) const;

  /// What a job's commands that have run say of those that have not.
  struct JobSummary {
    const queue::QueuedJob* job = nullptr;
    std::vector<Known> tasks;  ///< by position
    double log_times = 0;      ///< the sum over `learned` tasks
    int learned = 0;
    double spread = run_times::Fallback{}.spread;  ///< of the times within a stage
    std::optional<double> cpu_share;
  };

  const run_times::Learner& learner_;
  Timestamp now_;
  NodeFinder nodes_;
  bool cautious_;  ///< whether tasks are planned at their cautious times
  Selection selection_;
  std::vector<SimilarTasks> groups_;
  std::deque<run_times::Cohort> cohorts_;
  std::unordered_map<queue::JobId, JobSummary> jobs_;
  std::unordered_map<std::string, run_times::EstimateBias> biases_;  ///< by user
};

/// How much longer a copy that has overrun is likely to take, by similar runs that were longer. 0 if none has
/// run.
Seconds time_left(const run_times::Learner& learner, const model::Job& job, const model::Task& task, int copy,
                  double speed, Seconds elapsed);

}  // namespace blomers::prediction
