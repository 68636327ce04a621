// Chooses the task for a core when it comes free: dynamic list scheduling, with backfilling.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/online/occupancy.hpp"
#include "planner/online/priorities.hpp"

namespace blomers::online {

/// Where the tasks run: a scheduler's queue, or a simulation.
class Runner {
 public:
  virtual ~Runner() = default;

  /// For a reason that the problem does not show, such as a pause before a retry. May be `never`.
  virtual Time not_before(Index task) = 0;
  /// Whether room should be kept for a task that is not ready.
  virtual bool is_coming(Index task) = 0;
  /// False if it cannot start there after all.
  virtual bool start(Index task, std::span<const Index> nodes, double cores, Time duration) = 0;
};

/// Ready tasks are taken in order. Each starts on the free node where it ends soonest, unless that would
/// delay its batch and a busy node would end it sooner. It then books that node, and later tasks may not be
/// in its way.
class ListScheduler {
 public:
  /// With the problem's running tasks. `priorities` must outlive it and its copies.
  explicit ListScheduler(const Priorities& priorities);

  /// Starts all that should start now. Gives the time at which the clock alone may let more start, or
  /// `never`.
  Time start_tasks(Time now, Runner& runner);

  /// For a start that was not made here.
  void note_start(Index task, std::span<const Index> nodes, double cores, Time start);
  /// The task need not have been running.
  void note_end(Index task);
  /// A running task waits for another attempt.
  void note_return(Index task);

  /// Counts the nodes that were tried, so that a caller can limit its effort.
  std::int64_t steps() const { return steps_; }

 private:
  enum class State : std::uint8_t { blocked, ready, running, ended };

  struct Slot {
    Index node = none;
    Time start = never;
    Time duration = 0;
    Time cost = never;  ///< its cautious end
  };

  struct Progress {
    double work_left = 0;
    Time critical_end = 0;  ///< of the longest chain that has begun
  };

  /// What one call of `start_tasks` has found out about a shape.
  struct ShapeNote {
    std::int64_t pass = 0;
    Time too_long = never;  ///< no task of this estimate or more can start now
    int bookings = 0;
    Slot last;  ///< the start of the last that had to wait, and the fastest node that was booked
    std::vector<Index> refusing_nodes;
    bool is_shut_out = false;  ///< it waits for something other than a node, and keeps no room on one
  };

  void set_state(Index task, State state);
  void occupy(const Occupancy::Run& run, std::span<const Index> nodes);
  void vacate(Index task);
  std::span<const Index> nodes_of(Index task) const;
  double running_share(Index task) const;

  void consider(Index task);
  void consider_on_any_node(Index task, ShapeNote& note);
  void consider_on_planned_nodes(Index task);
  bool may_book(Index task, const ShapeNote& note) const;
  bool waits_for_better(Index task, const Slot& free, ShapeNote& note);
  void book(Index task, std::span<const Index> nodes, Time start, Time duration);
  Slot free_slot(Index task, Time horizon, const ShapeNote& note);
  Slot later_slot(Index task, Time to_beat);
  Slot slot_on(Index task, Index node, Time start) const;
  Time earliest(Index task, Index node, Time from, Time duration, Time limit);
  void keep_room_ahead_of(Index task, Index node);
  bool launch(Index task, std::span<const Index> nodes, Time duration);
  Time horizon_of(Index task) const;
  planner::Units demand_of(Index task);
  ShapeNote& note_on(Index task);

  const Priorities* priorities_;
  const planner::Instance* instance_;
  Occupancy occupancy_;
  std::vector<State> states_;
  std::vector<std::uint64_t> ready_;  ///< a bit for each place in the order
  std::vector<Index> unended_;        ///< tasks, by gate
  std::vector<Index> closed_gates_;   ///< by task
  std::vector<Index> first_node_;     ///< by running task: where its nodes start in `used_nodes_`
  std::vector<Index> used_nodes_;     ///< for each start, a count and then the nodes
  std::vector<Progress> batches_;
  std::int64_t steps_ = 0;

  // Of the present call of `start_tasks`.
  Runner* runner_ = nullptr;
  Time now_ = 0;
  Time due_ = never;
  std::int64_t pass_ = 0;
  int bookings_ = 0;
  std::vector<ShapeNote> shape_notes_;
  /// By node: a pass, and how many of its protected tasks that pass has dealt with.
  std::vector<std::pair<std::int64_t, std::size_t>> protected_counts_;
  std::vector<double> buffer_;
};

}  // namespace blomers::online
