#include "scheduler/queue/state/task_starter.hpp"

#include <algorithm>

#include "scheduler/queue/state/list_starter.hpp"
#include "scheduler/queue/state/start_rules.hpp"

namespace blomers::queue {
namespace {

/// Tells a start that waits for another task's end from one that waits for a time of day.
class Ends {
 public:
  explicit Ends(const model::PlanRecord& plan) {
    for (const model::PlacedTask& placed : plan.placements) times_.push_back(placed.end);
    std::ranges::sort(times_);
  }

  bool explain(double start) const {
    constexpr double nearness = 1e-3;
    const auto found = std::ranges::lower_bound(times_, start - nearness);
    return found != times_.end() && *found <= start + nearness;
  }

 private:
  std::vector<double> times_;
};

}  // namespace

TaskStarter::TaskStarter(std::shared_ptr<const Schedule> schedule, const Queue& queue)
    : schedule_(std::move(schedule)) {
  for (const model::Node& node : schedule_->pool.nodes) lanes_[node.name].node = &node;
  if (uses_list_scheduling(*schedule_)) {
    list_starter_ = std::make_shared<ListStarter>(schedule_, queue);
    return;
  }
  const Ends ends(schedule_->plan);
  for (const std::size_t index : schedule_->by_start) {
    const model::PlacedTask& placed = schedule_->plan.placements[index];
    const QueuedJob* job = queue.find(placed.job_id);
    if (job == nullptr || job->lacks_dispatcher()) continue;
    const model::Task& task = *job->task(placed.task);
    Lane& lane = lanes_.at(placed.node);
    // The time that the plan leaves for fetching files is spent after the start.
    const bool fetches =
        schedule_->pool.network.limited() && !task.after.empty() && !task.execution.reads.empty();
    const bool may_be_early =
        !task.command.empty() && lane.node->rules.hours.always() && (fetches || ends.explain(placed.start));
    const Place place{index, may_be_early ? job->job().start.value_or(Timestamp{})
                                          : schedule_->plan.origin + Seconds{placed.start}};
    lane.places.push_back(place);
    for (const std::string& other : placed.other_nodes) lanes_.at(other).places.push_back(place);
  }
}

std::vector<Transition> TaskStarter::admit(Queue& queue, Timestamp now) {
  std::vector<Transition> started;
  due_.reset();
  if (!schedule_) return started;
  if (list_starter_) return list_starter_->admit(queue, now, due_);
  FreeResources room(queue, schedule_->pool, now);
  StartLimits limits(queue, *schedule_);
  for (auto& [name, lane] : lanes_) admit_from(lane, queue, room, limits, now, started);
  return started;
}

void TaskStarter::admit_from(Lane& lane, Queue& queue, FreeResources& room, StartLimits& limits,
                             Timestamp now, std::vector<Transition>& started) {
  constexpr std::size_t furthest = 1000;
  constexpr int most_refused = 100;
  int refused = 0;
  Demand kept;  // for the tasks that come first but cannot start yet
  for (std::size_t at = 0; at < std::min(lane.places.size(), furthest);) {
    const Place place = lane.places[at];
    const model::PlacedTask& placed = schedule_->plan.placements[place.placement];
    QueuedJob* job = queue.find(placed.job_id);
    if (job == nullptr || job->held() || job->lacks_dispatcher() || !job->is_waiting(placed.task)) {
      lane.places.erase(lane.places.begin() + static_cast<std::ptrdiff_t>(at));
      continue;
    }
    ++at;
    if (!is_due(place.not_before, now)) return;
    if (!is_due(job->retry_state(placed.task).not_before, now)) continue;
    const bool ready = job->ready(placed.task);
    if (!ready && (job->backing_off(now) || job->stalled() || job->awaits_jobs()))
      continue;  // the plan cannot tell when these end

    const Demand demand = demand_of(*job, placed.task, placed.cores);
    // The plan has weighed the forecast for a task's own time, but not for an earlier one.
    const bool on_time = is_due(schedule_->plan.origin + Seconds{placed.start}, now);
    const Seconds span{on_time ? 0 : placed.end - placed.start};
    Run run = run_of(placed, now - Seconds{placed.start}, Run::State::running);
    if (!limits.is_within_limits(*job, placed.task, run) || !limits.is_its_turn(*job, placed.task, run)) {
      if (++refused == most_refused) return;
      continue;
    }
    // Memory that has grown past what any node has must not keep a task waiting for ever.
    const bool idle =
        on_time && kept.sizes.cores == 0 && room.cores_held(lane.node->name) == 0 && demand.resources.empty();
    kept.add(demand);
    const bool ours = placed.node == lane.node->name && !job->task(placed.task)->command.empty();
    if (ready && ours && (idle || room.fits(*lane.node, kept, span)) &&
        others_have_room(placed, room, demand) && limits.allows(*job, placed.task, run)) {
      kept.add(demand, -1);
      limits.take(*job, placed.task, run);
      room.take(run.nodes, demand);
      queue.start(job->id(), placed.task, run);
      started.push_back({job->id(), placed.task, run, TaskState::running});
    }
    if (!room.fits(*lane.node, {{kept.sizes.cores + 1}})) return;
  }
}

bool TaskStarter::others_have_room(const model::PlacedTask& placed, const FreeResources& room,
                                   const Demand& demand) const {
  return std::ranges::all_of(placed.other_nodes, [&](const std::string& name) {
    return room.cores_held(name) == 0 || room.fits(*lanes_.at(name).node, demand);
  });
}

bool TaskStarter::is_due(Timestamp time, Timestamp now) {
  if (time > now) due_ = std::min(time, due_.value_or(time));
  return time <= now;
}

}  // namespace blomers::queue
