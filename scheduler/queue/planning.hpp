// Keeps a valid plan in force: repairs it at once after a change, then improves it until it rests.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/worker.hpp"
#include "scheduler/nodes/live_pool.hpp"
#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {

struct PlanningSettings {
  model::Policy policy = model::Policy::earliest_end;
  model::Algorithm algorithm = model::Algorithm::memetic;
  int threads = 2;
  Seconds search_limit{60};  ///< after each change
};

/// All that a plan is made of, copied so that another thread can work on it.
struct PlanInputs {
  queue::Queue queue;
  queue::Timetable timetable;
  std::shared_ptr<const nodes::Snapshot> pool;
  queue::Rules rules;

  /// Lets what is due by `origin` happen, and plans the rest.
  queue::Schedule plan(Timestamp origin, const model::Request& request);
};

/// Work goes on while the search runs, so each round of it plans from the moment when that round
/// will end, and its plan comes into force at that moment. A change abandons the round.
class Planning {
 public:
  struct Step {
    Timestamp time;
    Timestamp end;
    Timestamp bound;
  };

  Planning(wire::EventLoop& loop, const Clock& clock, PersistentQueue& jobs, nodes::LivePool& pool,
           PlanningSettings settings);
  ~Planning();

  void configure(PlanningSettings settings);
  void jobs_changed(PersistentQueue::Event event);
  void pool_changed(nodes::Change change);
  /// A command began or ended. If that was not much as planned, the search is taken up again.
  void work_moved_on(bool as_planned);
  /// Makes the next plan without regard to the promises of this one.
  void start_afresh();
  /// `searches` gives the search for each round, from its length.
  void search_with(std::function<queue::Search(Seconds)> searches) { joint_searches_ = std::move(searches); }
  /// Calls back whenever a schedule has come into force.
  void observe(std::function<void()> observer) { observers_.push_back(std::move(observer)); }

  const std::shared_ptr<const queue::Schedule>& schedule() const { return timetable_.schedule(); }
  /// Calls back once the schedule reflects every change so far; at once if it does.
  void when_current(std::function<void()> callback);
  PlanInputs inputs();

  const PlanningSettings& settings() const { return settings_; }
  std::int64_t revision() const { return revision_; }
  bool searching() const { return round_.has_value(); }
  /// Since the jobs or nodes last changed.
  const std::vector<Step>& progress() const { return progress_; }

 private:
  /// How hard to search after a repair: not at all, while it gains, or somewhat longer.
  enum class SearchEffort { none, brief, full };

  struct Round {
    Seconds span{0};  ///< zero for a repair
    Timestamp origin;
    Instant due;
    std::int64_t changes = 0;  ///< how many it knows of
    std::shared_ptr<std::atomic<bool>> abandoned = std::make_shared<std::atomic<bool>>(false);
    std::shared_ptr<const queue::Schedule> result;
  };

  void want_repair(SearchEffort effort, Seconds delay);
  void repair();
  void begin(Seconds span);
  void abandon_search();
  void take_result(std::shared_ptr<const queue::Schedule> result);
  void end_round();
  void publish(std::shared_ptr<const queue::Schedule> schedule);
  void advance_to(Timestamp time);
  void tick();

  wire::EventLoop& loop_;
  const Clock& clock_;
  PersistentQueue& jobs_;
  nodes::LivePool& pool_;
  PlanningSettings settings_;
  queue::Timetable timetable_;
  std::optional<Round> round_;
  std::optional<SearchEffort> wanted_;
  SearchEffort effort_ = SearchEffort::none;
  Seconds searched_{0};
  std::int64_t changes_ = 0;
  std::int64_t planned_changes_ = 0;
  std::int64_t revision_ = 0;
  std::vector<Step> progress_;
  std::vector<std::pair<std::int64_t, std::function<void()>>> readers_;
  std::vector<std::function<void()>> observers_;
  std::function<queue::Search(Seconds)> joint_searches_;
  bool afresh_ = false;
  Seconds search_span_{0};  ///< of the latest round of the search
  Instant repair_due_;
  Instant rested_;         ///< until then, a stream of short tasks brings no repair
  Instant search_rested_;  ///< nor a search
  wire::Timer repair_timer_;
  wire::Timer round_timer_;
  wire::Timer tick_timer_;
  Worker repairs_{1, 2};
  Worker searches_{1, 64};
};

}  // namespace blomers::service
