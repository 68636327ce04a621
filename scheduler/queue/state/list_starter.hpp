// Starts the queue's tasks by list scheduling: it tells the list scheduler what has happened, and checks its
// choices.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "planner/online/list_scheduler.hpp"
#include "scheduler/queue/state/jobs/free_resources.hpp"
#include "scheduler/queue/state/start_limits.hpp"
#include "scheduler/queue/state/timetable.hpp"

namespace blomers::queue {

class ListStarter final : private online::Runner {
 public:
  /// `schedule` must use list scheduling.
  ListStarter(std::shared_ptr<const Schedule> schedule, const Queue& queue);

  /// As `TaskStarter::admit`. Sets `due` to when the clock alone may let more start.
  std::vector<Transition> admit(Queue& queue, Timestamp now, std::optional<Timestamp>& due);

 private:
  /// What one call of `admit` works with.
  struct Round {
    Queue& queue;
    Timestamp now;
    FreeResources room;
    StartLimits limits;
    std::vector<Transition> started;
  };

  model::Time not_before(model::Index task) override;
  bool is_coming(model::Index task) override;
  bool start(model::Index task, std::span<const model::Index> nodes, double cores,
             model::Time duration) override;

  bool adopt(model::Index task, const Queue& queue);
  void follow_running_tasks(const Queue& queue);
  /// Null unless the job may start tasks by this schedule.
  QueuedJob* startable_job(model::Index task) const;
  bool is_newly_avoided(const QueuedJob& job, const std::string& node) const;
  JobId id_of(model::Index task) const;
  const std::string& name_of(model::Index task) const;
  model::Time plan_time(Timestamp time) const { return (time - schedule_->plan.origin).count(); }

  std::shared_ptr<const Schedule> schedule_;
  online::ListScheduler scheduler_;
  std::unordered_map<std::string_view, model::Index> nodes_;
  std::unordered_map<JobId, int> revisions_;               ///< of the jobs for which the schedule has starts
  std::vector<model::Index> running_;                      ///< as far as the list scheduler knows
  std::multimap<model::Time, model::Index> reservations_;  ///< by the time at which the timetable starts them
  std::optional<Round> round_;
};

}  // namespace blomers::queue
