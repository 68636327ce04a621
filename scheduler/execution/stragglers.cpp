#include "scheduler/execution/stragglers.hpp"

#include <algorithm>
#include <cmath>

#include "planner/model/chunks.hpp"
#include "planner/model/gpus.hpp"

namespace blomers::service {
namespace {

bool is_marked(const model::Task& task) {
  return (task.execution.speculative || task.execution.restartable) && task.nodes == 1 &&
         !task.command.empty();
}

/// Two attempts would share its scripts' effects, its output files or its devices, or pass a limit unseen.
bool can_run_twice(const model::Job& job, const model::Task& task) {
  const model::Execution& execution = task.execution;
  const auto is_private = [](const std::string& file) { return file.empty() || file == "/dev/null"; };
  return execution.speculative && execution.pre.empty() && execution.post.empty() &&
         is_private(execution.output) && is_private(execution.errors) && model::gpu_count(task) == 0 &&
         task.max_running == 0 && task.category.empty() && job.max_running == 0;
}

bool is_open_during(const model::Node& node, const queue::Run& run) {
  if (node.rules.hours.always()) return true;
  const std::vector<model::Period> open = node.rules.hours.open_periods({run.start, run.end});
  return !open.empty() && open.front().begin <= run.start && open.front().end >= run.end;
}

}  // namespace

void Stragglers::follow(const std::shared_ptr<const queue::Schedule>& schedule) {
  if (schedule == schedule_) return;
  matcher_.reset();
  nodes_.clear();
  schedule_ = schedule;
  const auto has_marked = [](const model::Job& job) { return std::ranges::any_of(job.tasks, is_marked); };
  if (std::ranges::none_of(schedule->jobs, has_marked)) return;
  matcher_.emplace(schedule->pool);
  for (const model::Node& node : schedule->pool.nodes) nodes_[node.name] = &node;
}

std::vector<queue::Transition> Stragglers::review(const std::shared_ptr<const queue::Schedule>& schedule) {
  constexpr std::size_t most_helped = 256;
  follow(schedule);
  if (!matcher_) return {};
  now_ = jobs_.now();
  queue::FreeResources room(jobs_.queue(), schedule->pool, now_);
  std::vector<const model::Node*> idle_nodes;
  for (const model::Node& node : schedule->pool.nodes) {
    if (node.unavailable.empty() && room.fits(node, {{1}})) idle_nodes.push_back(&node);
  }
  if (idle_nodes.empty() && !attempts_.has_extras()) return {};
  std::ranges::stable_sort(idle_nodes, std::greater{}, &model::Node::speed);
  find_wanted_nodes();
  make_way(room);

  std::vector<Straggler> stragglers;
  for (auto& [id, attempt] : attempts_.all()) {
    if (const std::optional<Straggler> straggler = as_straggler(attempt)) stragglers.push_back(*straggler);
  }
  std::ranges::stable_sort(stragglers, std::greater{}, &Straggler::left);
  stragglers.resize(std::min(stragglers.size(), most_helped));
  std::vector<queue::Transition> starts;
  queue::StartLimits limits(jobs_.queue(), *schedule);
  for (const Straggler& straggler : stragglers) {
    if (auto start = help(straggler, idle_nodes, room, limits)) starts.push_back(*std::move(start));
  }
  return starts;
}

void Stragglers::find_wanted_nodes() {
  constexpr std::size_t most_examined = 1000;
  wanted_.clear();
  unexamined_from_ = Timestamp::max();
  std::size_t examined = 0;
  for (const std::size_t index : schedule_->by_start) {
    const model::PlacedTask& placed = schedule_->plan.placements[index];
    const Timestamp start = schedule_->plan.origin + Seconds{placed.start};
    if (++examined > most_examined) {
      unexamined_from_ = start;
      return;
    }
    const queue::QueuedJob* job = jobs_.queue().find(placed.job_id);
    if (job == nullptr || job->lacks_dispatcher() || !job->ready(placed.task)) continue;
    const Wanted wanted{start, demand_of(*job, placed.task, placed.cores)};
    wanted_.try_emplace(placed.node, wanted);
    for (const std::string& node : placed.other_nodes) wanted_.try_emplace(node, wanted);
  }
}

/// The plan does not know of second attempts, so it starts tasks on the cores that they hold.
void Stragglers::make_way(const queue::FreeResources& room) {
  std::unordered_map<std::string_view, Attempt*> youngest;
  for (auto& [id, attempt] : attempts_.all()) {
    if (!attempt.extra) continue;
    Attempt*& chosen = youngest[attempt.nodes.front()];
    if (chosen == nullptr || !chosen->superseded) chosen = &attempt;
  }
  for (const auto& [node, attempt] : youngest) {
    const auto wanted = wanted_.find(node);
    if (wanted != wanted_.end() && wanted->second.start <= now_ &&
        !room.fits(*nodes_.at(node), wanted->second.demand))
      attempts_.supersede(*attempt);
  }
}

std::optional<Stragglers::Straggler> Stragglers::as_straggler(Attempt& attempt) const {
  const queue::QueuedJob* job = jobs_.queue().find(attempt.job);
  const auto node = nodes_.find(attempt.nodes.front());
  if (job == nullptr || job->held() || job->lacks_dispatcher() || attempt.extra || attempt.doubled ||
      !attempt.stop_reason.empty() || node == nodes_.end() || !job->running_tasks().contains(attempt.task) ||
      job->released_tasks().contains(attempt.task) || !is_marked(*job->task(attempt.task)))
    return std::nullopt;
  const model::Task* const planned = schedule_->planned_task(*job, attempt.task);
  if (planned == nullptr) return std::nullopt;

  const model::Task& task = *planned;
  const auto copy = static_cast<std::size_t>(model::copy_named(task, attempt.task).value_or(0));
  const Seconds estimate =
      copy < task.copy_estimates.size() ? task.copy_estimates[copy]
      : task.division
          ? model::copy_estimate(task, model::Chunks(*task.division).part_of(static_cast<int>(copy)))
          : task.estimate;
  const queue::Run& run = job->runs().at(attempt.task);
  Straggler straggler{&attempt, job, &task, model::speed_for(task, *node->second), now_ - run.start};
  straggler.left = std::max(run.end - now_, Seconds{0});
  straggler.usual = model::run_time(task, estimate, 1, attempt.cores);
  // Its own overrun raises what is predicted of it, so what was promised at its start counts too.
  const Seconds norm = std::min(straggler.usual / straggler.speed, attempt.promised_end - attempt.given);
  const double rare_overrun =
      std::clamp(std::exp(2 * std::hypot(task.own_spread, task.shared_spread)), 1.5, 4.0);
  straggler.is_stuck = attempt.latest.frozen || straggler.age > norm * rare_overrun;
  return straggler;
}

std::optional<Seconds> Stragglers::time_on(const Straggler& straggler, const model::Node& node,
                                           bool beside_first) const {
  constexpr double clear_gain = 1.25;
  constexpr Seconds changeover{1};
  const double speed = model::speed_for(*straggler.task, node);
  const bool is_frozen = straggler.attempt->latest.frozen;
  if (beside_first && straggler.is_stuck && (is_frozen || speed * clear_gain > straggler.speed))
    return straggler.usual / speed;
  if (is_frozen || speed < straggler.speed * clear_gain) return std::nullopt;
  // A second attempt costs only idle cores, so it need gain only if the first runs long. A restart must gain
  // on average.
  const Seconds left =
      straggler.left * (beside_first ? 1 + 1.5 * std::min(straggler.task->own_spread, 1.0) : 1);
  const Seconds there = (straggler.age + left) * straggler.speed / speed;
  const bool gains = beside_first ? there < left : (there + changeover) * clear_gain < left;
  return gains ? std::optional((straggler.age + straggler.left) * straggler.speed / speed) : std::nullopt;
}

std::optional<queue::Transition> Stragglers::help(const Straggler& straggler,
                                                  std::span<const model::Node* const> idle_nodes,
                                                  queue::FreeResources& room, queue::StartLimits& limits) {
  constexpr int most_restarts = 3;
  Attempt& first = *straggler.attempt;
  const queue::QueuedJob& job = *straggler.job;
  const queue::Demand demand = demand_of(job, first.task, first.cores);
  const model::Index admitting = matcher_->node_set(*straggler.task, job.job().user);
  // Its own node comes last.
  std::vector<const model::Node*> nodes(idle_nodes.begin(), idle_nodes.end());
  std::ranges::stable_partition(nodes,
                                [&](const model::Node* node) { return node->name != first.nodes.front(); });
  for (const model::Node* node : nodes) {
    const bool beside_first =
        can_run_twice(job.job(), *straggler.task) && may_double_(first, *straggler.task, node->name);
    const std::optional<Seconds> time = time_on(straggler, *node, beside_first);
    if (!time || (!beside_first && job.retry_state(first.task).losses >= most_restarts)) continue;
    const auto wanted = wanted_.find(node->name);
    queue::Run run{queue::Run::State::running, {node->name}, first.cores, now_, now_ + *time};
    if (run.end > (wanted != wanted_.end() ? wanted->second.start : unexamined_from_) ||
        !std::ranges::binary_search(matcher_->node_sets()[admitting].nodes,
                                    node - schedule_->pool.nodes.data()) ||
        !is_open_during(*node, run) || !room.fits(*node, demand, *time) ||
        !limits.allows(job, first.task, run))
      continue;
    room.take(run.nodes, demand);
    limits.take(job, first.task, run);
    if (beside_first) return queue::Transition{job.id(), first.task, run};
    attempts_.stop(first, "to start it again on a faster node");
    break;
  }
  return std::nullopt;
}

}  // namespace blomers::service
