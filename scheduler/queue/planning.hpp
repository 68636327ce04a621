// Keeps a valid plan in force: repairs it at once after a change, then searches for a better one.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "scheduler/nodes/live_pool.hpp"
#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {

struct PlanningSettings {
  model::Policy policy = model::Policy::earliest_end;
  model::Algorithm algorithm = model::Algorithm::memetic;
  int threads = 2;
  Seconds search_limit{60};     ///< after each change
  int detailed_tasks = 20'000;  ///< a larger queue is planned with a rolling horizon
};

/// All that a plan is made of, copied so that another thread can work on it.
struct PlanInputs {
  queue::Queue queue;
  queue::Timetable timetable;
  std::shared_ptr<const nodes::Snapshot> pool;
  queue::Rules rules;
  Timestamp now;                      ///< when they were copied
  std::optional<int> detailed_tasks;  ///< as in the settings; with none, every task is placed

  /// Lets what is due by `origin` happen, and plans the rest.
  queue::Schedule plan(Timestamp origin, const model::Request& request);
};

/// A state machine. A repair is a quick valid plan; a search improves it in rounds of doubling length.
///
///     from                        to                   when
///     idle                        repairing            a requested repair is due
///     searching                   awaiting_origin      the round has found a better plan
///     searching, awaiting_origin  idle                 a change abandons the round, and requests a repair
///     any but idle                repairing            the round ends, and a requested repair is overdue
///                                 searching            or else, the plan may still gain
///                                 idle                 or else
///
/// Work goes on during a round, so it plans from the moment when it will end: its origin.
class Planning {
 public:
  enum class State { idle, repairing, searching, awaiting_origin };

  struct Step {
    Timestamp time;
    Timestamp end;
    Timestamp bound;
  };

  Planning(wire::Executor& executor, PersistentQueue& jobs, nodes::LivePool& pool, PlanningSettings settings);
  ~Planning();

  void configure(PlanningSettings settings);
  void jobs_changed(PersistentQueue::Event event);
  void pool_changed(nodes::Change change);
  /// A command started, ended or has a new expected end. Unless that was as planned, the search resumes.
  void tasks_progressed(bool as_planned);
  /// A job has found or lost its dispatcher.
  void dispatchers_changed() { invalidate(Seconds{0}); }
  /// Makes the next plan without starting from this one.
  void replan_from_scratch();
  /// `searches` gives the search for each round, from its length.
  void search_with(std::function<queue::Search(Seconds)> searches) { joint_searches_ = std::move(searches); }
  /// Calls back whenever a schedule has come into force.
  void observe(std::function<void()> observer) { observers_.push_back(std::move(observer)); }

  const std::shared_ptr<const queue::Schedule>& schedule() const { return jobs_.timetable().schedule(); }
  /// Calls back once the schedule reflects every change so far; at once if it does.
  void when_current(std::function<void()> callback);
  PlanInputs inputs();

  const PlanningSettings& settings() const { return settings_; }
  std::int64_t revision() const { return revision_; }
  State state() const { return state_; }
  bool searching() const { return state_ != State::idle; }
  /// Since the jobs or nodes last changed.
  const std::vector<Step>& progress() const { return search_.progress; }

 private:
  /// How long to search after a repair: not at all, while it gains, or through a few rounds with no gain.
  enum class Effort { none, brief, full };

  /// Requests merge into one, with the greatest effort and the earliest time.
  struct RepairRequest {
    Effort effort = Effort::none;
    Instant due;
  };

  /// The rounds since the last repair that asked for any.
  struct Search {
    Effort effort = Effort::none;
    Seconds spent{0};
    Seconds first_span{0};
    Seconds last_span{0};
    std::vector<Step> progress;
  };

  /// A repair, or one round of the search.
  struct Round {
    Seconds span{0};  ///< zero for a repair
    Timestamp origin;
    Instant due;
    std::int64_t version = 0;  ///< of its inputs
    std::shared_ptr<std::atomic<bool>> over = std::make_shared<std::atomic<bool>>(false);
    std::shared_ptr<const queue::Schedule> result;
  };

  /// Keeps a stream of short tasks from causing a stream of plans.
  struct RateLimit {
    Instant next_repair;
    Instant next_search;
    Instant end_of_pause;     ///< in a burst of changes; it holds up no reader
    std::size_t events = 0;   ///< starts and ends since the last plan
    Seconds search_pause{0};  ///< grows while searches gain nothing
  };

  void invalidate(Seconds repair_delay);
  void request_repair(Effort effort, Seconds delay);
  bool is_window_running_out() const;
  Seconds pause_before_repair() const;

  // Transitions.
  void start_repair();
  void start_search_round();
  void on_result(std::shared_ptr<const queue::Schedule> result);
  void end_round();
  void abandon_search();
  void become_idle();

  void launch(State state, Seconds span);
  bool is_worth_searching_after(const Round& round) const;
  void publish(const Round& round);
  void serve_readers(std::int64_t version);
  void follow_timetable();

  wire::Executor& executor_;
  PersistentQueue& jobs_;
  nodes::LivePool& pool_;
  PlanningSettings settings_;
  std::function<queue::Search(Seconds)> joint_searches_;
  std::vector<std::function<void()>> observers_;

  State state_ = State::idle;
  Round round_;  ///< has no meaning while idle
  std::optional<RepairRequest> request_;
  Search search_;
  RateLimit rate_limit_;
  std::shared_ptr<queue::SearchMemory> memory_;
  bool from_scratch_ = false;

  std::int64_t version_ = 0;  ///< counts the changes that make the plan invalid
  std::int64_t planned_version_ = 0;
  std::int64_t revision_ = 0;                                   ///< counts the schedules put in force
  std::multimap<std::int64_t, std::function<void()>> readers_;  ///< by the version that each waits for

  std::unique_ptr<wire::Executor::Timer> request_timer_;
  std::unique_ptr<wire::Executor::Timer> round_timer_;
  std::unique_ptr<wire::Executor::Timer> timetable_timer_;
  wire::Executor::Submit repair_worker_;
  wire::Executor::Submit search_worker_;  ///< apart, since it lowers its thread's priority for good
};

}  // namespace blomers::service
