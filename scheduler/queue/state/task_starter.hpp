// Says which commands may start now: in the plan's order on each node, as soon as there is really room.
// Where run times are too uncertain for that, it leaves the choice to a ListStarter.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "scheduler/queue/state/jobs/free_resources.hpp"
#include "scheduler/queue/state/start_limits.hpp"
#include "scheduler/queue/state/timetable.hpp"

namespace blomers::queue {

class ListStarter;

/// It needs no new plan when a task ends early, so the next one starts without waiting for a repair.
class TaskStarter {
 public:
  TaskStarter() = default;
  /// A job that lacks a dispatcher keeps no room from others.
  TaskStarter(std::shared_ptr<const Schedule> schedule, const Queue& queue);

  /// Marks as running all that may start, and says what that was.
  std::vector<Transition> admit(Queue& queue, Timestamp now);
  /// When the clock alone may let more start, as of the last `admit`.
  std::optional<Timestamp> next_due() const { return due_; }

  /// The speed on which the schedule's times for this node rest.
  double speed_of(std::string_view node) const { return lanes_.at(node).node->speed; }

 private:
  struct Place {
    std::size_t placement = 0;
    Timestamp not_before;
  };
  struct Lane {
    const model::Node* node = nullptr;
    std::deque<Place> places;
  };

  void admit_from(Lane& lane, Queue& queue, FreeResources& room, StartLimits& limits, Timestamp now,
                  std::vector<Transition>& started);
  bool others_have_room(const model::PlacedTask& placed, const FreeResources& room,
                        const Demand& demand) const;
  bool is_due(Timestamp time, Timestamp now);

  std::shared_ptr<const Schedule> schedule_;
  std::map<std::string_view, Lane> lanes_;     ///< by node
  std::shared_ptr<ListStarter> list_starter_;  ///< if set, the lanes stay empty
  std::optional<Timestamp> due_;
};

}  // namespace blomers::queue
