#include "scheduler/queue/state/eviction.hpp"

#include <algorithm>
#include <climits>

#include "core/text.hpp"
#include "planner/model/conversion/matching.hpp"
#include "scheduler/queue/state/start_limits.hpp"

namespace blomers::queue {
namespace {

/// What it takes to stop one task and start another, besides the grace.
constexpr Seconds changeover{2};

bool may_be_evicted(const QueuedJob& job, const std::string& copy) {
  constexpr int most_evictions = 3;
  const model::Task& task = *job.task(copy);
  return task.execution.restartable && !task.command.empty() &&
         job.retry_state(copy).losses < most_evictions && !job.released_tasks().contains(copy);
}

}  // namespace

Evictions::Evictions(const Queue& queue, const Schedule& schedule, Timestamp now)
    : queue_(queue), schedule_(schedule), now_(now), room_(queue, schedule.pool, now) {
  for (const model::Node& node : schedule.pool.nodes) nodes_[node.name] = &node;
}

std::optional<double> Evictions::speed_on(const std::string& node) const {
  const auto found = nodes_.find(node);
  if (found == nodes_.end() || !found->second->unavailable.empty()) return std::nullopt;
  const double offered = std::max(1, room_.offered(*found->second).cores);
  return found->second->speed * std::min(1.0, offered / std::max(1, room_.cores_held(node)));
}

double Evictions::load_factor_on(const std::string& node) const {
  const std::optional<double> speed = speed_on(node);
  return speed ? *speed / nodes_.at(node)->speed * nodes_.at(node)->load_factor : 1;
}

std::optional<Eviction> Evictions::move(const QueuedJob& job, const std::string& copy, Seconds promised,
                                        double planned_speed) {
  constexpr double well_behind = 1.25;
  const Run& run = job.runs().at(copy);
  const bool slowed = speed_on(run.nodes.front()).value_or(planned_speed) * well_behind < planned_speed;
  if (!slowed || run.end - run.start < promised * well_behind || run.nodes.size() > 1 || job.held() ||
      job.lacks_dispatcher() || !may_be_evicted(job, copy))
    return std::nullopt;
  const model::Task& task = *job.task(copy);
  const Demand demand = demand_of(job, copy, run.cores);
  const std::set<std::string> avoided_nodes = job.avoided_nodes(now_);
  for (const model::Index index :
       model::Matcher(schedule_.pool).fitting_nodes(task, job.job().user, Seconds{0})) {
    const model::Node& node = schedule_.pool.nodes[index];
    const Seconds there = task.execution.grace + changeover + promised * planned_speed / node.speed;
    if (there * well_behind > run.end - now_ || node.name == run.nodes.front() ||
        avoided_nodes.contains(node.name) || !node.rules.hours.always() || !node.drains.empty() ||
        !room_.fits(node, demand, there))
      continue;
    room_.take({node.name}, demand);
    room_.take(run.nodes, demand, -1);
    return Eviction{job.id(), copy, "to move it off a node that has slowed"};
  }
  return std::nullopt;
}

std::vector<Eviction> Evictions::preempt(const std::function<bool(JobId, const std::string&)>& can_stop) {
  std::map<std::string_view, std::vector<Victim>> victims;
  int lowest = INT_MAX;
  for (const QueuedJob* job : queue_.running_jobs()) {
    for (const std::string& copy : job->running_tasks()) {
      if (!may_be_evicted(*job, copy) || !can_stop(job->id(), copy)) continue;
      const Run& run = job->runs().at(copy);
      victims[run.nodes.front()].push_back({job, &copy, &run});
      lowest = std::min(lowest, job->job().priority);
    }
  }
  if (victims.empty()) return {};
  for (auto& [node, list] : victims) {
    std::ranges::sort(list, {}, [&](const Victim& victim) {
      return std::pair{victim.job->job().priority, now_ - victim.run->start};
    });
  }
  model::Matcher matcher(schedule_.pool);
  StartLimits limits(queue_, schedule_);
  std::set<const model::Task*> tried;
  for (const std::size_t index : schedule_.by_start) {
    const model::PlacedTask& placed = schedule_.plan.placements[index];
    const QueuedJob* job = queue_.find(placed.job_id);
    if (job == nullptr || job->job().priority <= lowest || !job->ready(placed.task) ||
        !placed.other_nodes.empty() || job->job().start > now_ || job->backing_off(now_) ||
        job->lacks_dispatcher() || !tried.insert(job->task(placed.task)).second)
      continue;
    for (const model::Index fitting :
         matcher.fitting_nodes(*job->task(placed.task), job->job().user, Seconds{0})) {
      const model::Node& node = schedule_.pool.nodes[fitting];
      if (!victims.contains(node.name) || !node.rules.hours.always()) continue;
      const Run there{
          Run::State::running, {node.name}, placed.cores, now_, now_ + Seconds{placed.end - placed.start}};
      if (!limits.is_within_limits(*job, placed.task, there)) continue;
      if (auto evictions = clear(node, victims.at(node.name), *job, placed); !evictions.empty())
        return evictions;
    }
  }
  return {};
}

/// Work that would be lost counts against the wait that is saved, unless a deadline is at stake.
std::vector<Eviction> Evictions::clear(const model::Node& node, const std::vector<Victim>& victims,
                                       const QueuedJob& urgent, const model::PlacedTask& placed) {
  const Demand demand = demand_of(urgent, placed.task, placed.cores);
  const bool late = schedule_.planned(urgent.id())->lateness > 0;
  std::vector<Eviction> evictions;
  Demand freed;
  Seconds grace{0};
  Seconds lost{0};
  for (const auto& [job, copy, run] : victims) {
    if (room_.fits(node, demand) || job->job().priority >= urgent.job().priority) break;
    const Demand held = demand_of(*job, *copy, run->cores);
    room_.take({node.name}, held, -1);
    freed.add(held);
    grace = std::max(grace, job->task(*copy)->execution.grace);
    lost += now_ - run->start;
    evictions.push_back({job->id(), *copy, "to make room for the job " + in_quotes(urgent.job().name)});
  }
  const Seconds wait = schedule_.plan.origin + Seconds{placed.start} - now_;
  const bool worthwhile = room_.fits(node, demand) && wait > grace + changeover + (late ? Seconds{0} : lost);
  room_.take({node.name}, freed);
  return worthwhile ? evictions : std::vector<Eviction>{};
}

}  // namespace blomers::queue
