#include "scheduler/queue/state/list_starter.hpp"

#include <algorithm>

#include "scheduler/queue/state/start_rules.hpp"

namespace blomers::queue {

using model::Index;

ListStarter::ListStarter(std::shared_ptr<const Schedule> schedule, const Queue& queue)
    : schedule_(std::move(schedule)), scheduler_(schedule_->start_rules->priorities.value()) {
  for (const model::Node& node : schedule_->pool.nodes) nodes_.emplace(node.name, nodes_.size());
  for (const std::size_t index : schedule_->by_start) {
    const JobId id = schedule_->plan.placements[index].job_id;
    const auto planned = schedule_->revisions.find(id);
    revisions_.try_emplace(id, planned != schedule_->revisions.end() ? planned->second : 0);
  }
  for (const model::Problem::Running& run : schedule_->start_rules->named.problem.running) {
    if (run.end > 0) running_.push_back(run.task);
  }
  // Tasks have gone on starting while the plan was made.
  for (const Index task : schedule_->start_rules->priorities->order()) {
    if (!adopt(task, queue) && schedule_->start_rules->problem.spread(task).is_reservation)
      reservations_.emplace(schedule_->start_rules->priorities->plan().placements[task].start, task);
  }
}

JobId ListStarter::id_of(Index task) const {
  const model::NamedProblem& named = schedule_->start_rules->named;
  return named.outline.jobs[named.problem.tasks[task].job].id;
}

const std::string& ListStarter::name_of(Index task) const {
  return schedule_->start_rules->named.task_names[task];
}

/// Tells the list scheduler of a start that it did not make. False if the task still waits.
bool ListStarter::adopt(Index task, const Queue& queue) {
  const QueuedJob* job = queue.find_any(id_of(task));
  if (job == nullptr || job->is_waiting(name_of(task))) return false;
  const auto found = job->runs().find(name_of(task));
  const Run run = found != job->runs().end() ? found->second : Run{};
  std::vector<Index> nodes;
  for (const std::string& name : run.nodes) {
    if (const auto node = nodes_.find(name); node != nodes_.end()) nodes.push_back(node->second);
  }
  if (!nodes.empty()) {
    scheduler_.note_start(task, nodes, run.cores, plan_time(run.start));
    running_.push_back(task);
  } else {
    scheduler_.note_end(task);
  }
  return true;
}

void ListStarter::follow_running_tasks(const Queue& queue) {
  std::erase_if(running_, [&](Index task) {
    const QueuedJob* job = queue.find_any(id_of(task));
    const std::string& name = name_of(task);
    if (job != nullptr && job->running_tasks().contains(name) && !job->released_tasks().contains(name))
      return false;
    job != nullptr && job->is_waiting(name) ? scheduler_.note_return(task) : scheduler_.note_end(task);
    return true;
  });
}

std::vector<Transition> ListStarter::admit(Queue& queue, Timestamp now, std::optional<Timestamp>& due) {
  // The clock has been set back, and the plan that follows it is on its way.
  if (plan_time(now) < -0.2) return {};
  follow_running_tasks(queue);
  constexpr model::Time rounding = 1e-3;
  for (auto next = reservations_.begin();
       next != reservations_.end() && next->first <= plan_time(now) + rounding;)
    next = adopt(next->second, queue) ? reservations_.erase(next) : std::next(next);
  round_.emplace(Round{queue, now, {queue, schedule_->pool, now}, {queue, *schedule_}});
  const model::Time next = scheduler_.start_tasks(plan_time(now), *this);
  if (next != model::never) due = schedule_->plan.origin + Seconds{next};
  std::vector<Transition> started = std::move(round_->started);
  round_.reset();
  return started;
}

QueuedJob* ListStarter::startable_job(Index task) const {
  QueuedJob* job = round_->queue.find(id_of(task));
  if (job == nullptr || job->held() || job->lacks_dispatcher()) return nullptr;
  const auto revision = revisions_.find(job->id());
  return revision != revisions_.end() && revision->second == job->revision() ? job : nullptr;
}

model::Time ListStarter::not_before(Index task) {
  const QueuedJob* job = startable_job(task);
  if (job == nullptr) return model::never;
  const std::string& name = name_of(task);
  if (!job->ready(name) || job->task(name)->command.empty()) return model::never;
  const Timestamp pause_end = job->retry_state(name).not_before;
  return pause_end > round_->now ? plan_time(pause_end) : 0;
}

bool ListStarter::is_coming(Index task) {
  const QueuedJob* job = startable_job(task);
  return job != nullptr && !job->backing_off(round_->now) && !job->stalled() && !job->awaits_jobs();
}

/// The next plan will tell whether the job has another node.
bool ListStarter::is_newly_avoided(const QueuedJob& job, const std::string& node) const {
  if (!job.avoided_nodes(round_->now).contains(node)) return false;
  const auto known = schedule_->start_rules->avoided_nodes.find(job.id());
  return known == schedule_->start_rules->avoided_nodes.end() || !known->second.contains(node);
}

bool ListStarter::start(Index task, std::span<const Index> nodes, double cores, model::Time duration) {
  QueuedJob& job = *startable_job(task);
  const std::string& name = name_of(task);
  Run run{Run::State::running, {}, static_cast<int>(cores), round_->now, round_->now + Seconds{duration}};
  const Demand demand = demand_of(job, name, run.cores);
  for (const Index index : nodes) {
    const model::Node& node = schedule_->pool.nodes[index];
    if (is_newly_avoided(job, node.name)) return false;
    // Memory that has grown past what any node has must not keep a task waiting for ever.
    const bool idle = round_->room.cores_held(node.name) == 0 && demand.resources.empty();
    if (!idle && !round_->room.fits(node, demand)) return false;
    run.nodes.push_back(node.name);
  }
  if (!round_->limits.allows(job, name, run)) return false;
  round_->limits.take(job, name, run);
  round_->room.take(run.nodes, demand);
  round_->queue.start(job.id(), name, run);
  round_->started.push_back({job.id(), name, std::move(run), TaskState::running});
  running_.push_back(task);
  return true;
}

}  // namespace blomers::queue
