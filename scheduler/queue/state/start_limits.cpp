#include "scheduler/queue/state/start_limits.hpp"

#include <algorithm>

#include "planner/model/gpu_supply.hpp"

namespace blomers::queue {
namespace {

/// Sums of parts of GPUs are not exact.
constexpr double claim_rounding = 1e-9;

}  // namespace

StartLimits::StartLimits(const Queue& queue, const Schedule& schedule)
    : queue_(queue), schedule_(schedule), limits_(schedule.pool) {
  for (const model::Node& node : schedule.pool.nodes) {
    if (!node.gpus.empty() || !node.drains.empty()) nodes_[node.name] = &node;
  }
}

bool StartLimits::is_within_limits(const QueuedJob& job, const std::string& copy, const Run& run) {
  const auto has_room = [&](const model::Claim& claim) { return room_after(claim, job) >= 0; };
  return !runs_into_drain(run) && std::ranges::all_of(claims_of(job, copy, run.cores), has_room);
}

bool StartLimits::is_its_turn(const QueuedJob& job, const std::string& copy, const Run& run) {
  return std::ranges::all_of(claims_of(job, copy, run.cores), [&](const model::Claim& claim) {
    return !claim.limit.is_quota() ||
           room_after(claim, job) >= planned_ahead(claim.limit, job.id(), run.start);
  });
}

bool StartLimits::allows(const QueuedJob& job, const std::string& copy, const Run& run) {
  if (!is_within_limits(job, copy, run)) return false;
  const model::Requirement* const need = model::gpu_need(*job.task(copy));
  return std::ranges::all_of(run.nodes, [&](const std::string& name) {
    const model::Node* const node = node_with_gpus(name, need);
    if (node == nullptr) return true;
    const GpuAssignment::Ids ids = gpus().choose(*node, *need);
    std::vector<const model::GpuFilter*>& awaited = awaited_[node];
    if (ids.empty()) awaited.push_back(&need->gpu);
    return !ids.empty() && std::ranges::none_of(ids, [&](const std::string& id) {
      const model::Gpu& gpu = *std::ranges::find(node->gpus, id, &model::Gpu::id);
      return std::ranges::any_of(awaited,
                                 [&](const model::GpuFilter* filter) { return suits(gpu, *filter); });
    });
  });
}

void StartLimits::take(const QueuedJob& job, const std::string& copy, Run& run) {
  for (const auto& [limit, amount] : claims_of(job, copy, run.cores)) {
    if (const auto known = held_.find(limit); known != held_.end()) known->second += amount;
    if (!waiting_ || !limit.is_quota()) continue;
    std::vector<Waiting>& waiting = (*waiting_)[limit];
    const auto own = std::ranges::find_if(
        waiting, [&](const Waiting& each) { return each.job == job.id() && each.amount > 0; });
    if (own != waiting.end()) own->amount = std::max(0.0, own->amount - amount);
  }
  const model::Requirement* const need = model::gpu_need(*job.task(copy));
  const auto has_gpus = [&](const std::string& name) { return node_with_gpus(name, need) != nullptr; };
  if (!std::ranges::all_of(run.nodes, has_gpus)) return;
  for (const std::string& name : run.nodes)
    gpus().hold(name, run.gpus.emplace_back(gpus().choose(*nodes_.at(name), *need)), *need);
}

std::vector<model::Claim> StartLimits::claims_of(const QueuedJob& job, const std::string& copy, int cores) {
  const Bytes memory = schedule_.pool.quotas.empty() ? Bytes{} : demand_of(job, copy, cores).sizes.memory;
  return limits_.claims(job.job(), *job.task(copy), cores, memory);
}

double StartLimits::room_after(const model::Claim& claim, const QueuedJob& claimant) {
  const double most = claim.limit.most;
  // Memory that has grown past the quota must not keep a task waiting for ever.
  const double amount = most > 0 ? std::min(claim.amount, most) : claim.amount;
  return most - held(claim.limit, claimant) - amount + claim_rounding;
}

double StartLimits::held(const model::Limit& limit, const QueuedJob& claimant) {
  const auto [entry, added] = held_.try_emplace(limit, 0);
  if (!added) return entry->second;
  if (!limit.is_quota()) return entry->second = held_by(claimant, limit);
  const auto group = std::ranges::find(schedule_.pool.quotas, limit.name, &model::Quota::group);
  for (const QueuedJob* job : queue_.running_jobs()) {
    const std::string& user = job->job().user;
    if (limit.scope == model::Limit::Scope::user ? user == limit.name
                                                 : std::ranges::count(group->members, user) > 0)
      entry->second += held_by(*job, limit);
  }
  return entry->second;
}

double StartLimits::held_by(const QueuedJob& job, const model::Limit& limit) {
  using Measure = model::Limit::Measure;
  double sum = 0;
  if (limit.measure == Measure::cores || limit.measure == Measure::memory) {
    for (const auto& [node, demand] : job.holdings().by_node)
      sum += limit.measure == Measure::cores ? demand.sizes.cores
                                             : static_cast<double>(demand.sizes.memory.count);
    return sum;
  }
  for (const std::string& copy : job.running_tasks()) {
    if (job.released_tasks().contains(copy)) continue;
    const model::Task& task = *job.task(copy);
    if (limit.measure == Measure::gpus) {
      sum += limits_.gpus_of(task);
    } else if (limit.scope == model::Limit::Scope::job ||
               limit.name == (limit.scope == model::Limit::Scope::task ? task.name : task.category)) {
      ++sum;
    }
  }
  return sum;
}

double StartLimits::planned_ahead(const model::Limit& quota, JobId job, Timestamp now) {
  if (!waiting_) list_waiting(now);
  double sum = 0;
  for (const auto& [other, amount] : (*waiting_)[quota]) {
    if (other == job && amount > 0) break;
    sum += amount;
  }
  return sum;
}

void StartLimits::list_waiting(Timestamp now) {
  constexpr std::size_t furthest = 2000;
  waiting_.emplace();
  for (std::size_t at = 0; at < std::min(schedule_.by_start.size(), furthest); ++at) {
    const model::PlacedTask& placed = schedule_.plan.placements[schedule_.by_start[at]];
    const QueuedJob* const other = queue_.find(placed.job_id);
    if (other == nullptr || other->lacks_dispatcher() || !other->ready(placed.task) ||
        other->job().start > now || other->retry_state(placed.task).not_before > now)
      continue;
    for (const auto& [limit, amount] : claims_of(*other, placed.task, placed.cores)) {
      if (!limit.is_quota()) continue;
      std::vector<Waiting>& waiting = (*waiting_)[limit];
      if (waiting.empty() || waiting.back().job != other->id()) waiting.push_back({other->id()});
      waiting.back().amount += amount;
    }
  }
}

bool StartLimits::runs_into_drain(const Run& run) const {
  // The plan may end a task just as the drain begins, and no start is quite on time.
  const Timestamp end = std::max(run.start, run.end - Seconds{1});
  return std::ranges::any_of(run.nodes, [&](const std::string& name) {
    const auto node = nodes_.find(name);
    return node != nodes_.end() && std::ranges::any_of(node->second->drains, [&](const model::Drain& drain) {
             return drain.from <= end && (!drain.until || run.start + Seconds{1e-3} < *drain.until);
           });
  });
}

const model::Node* StartLimits::node_with_gpus(const std::string& name,
                                               const model::Requirement* need) const {
  if (need == nullptr || schedule_.pool.resources.contains(model::gpu_resource)) return nullptr;
  const auto node = nodes_.find(name);
  return node != nodes_.end() && !node->second->gpus.empty() ? node->second : nullptr;
}

GpuAssignment& StartLimits::gpus() {
  return gpus_ ? *gpus_ : gpus_.emplace(queue_, nodes_);
}

}  // namespace blomers::queue
