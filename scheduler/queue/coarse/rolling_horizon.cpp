#include "scheduler/queue/coarse/rolling_horizon.hpp"

#include <algorithm>
#include <unordered_map>

#include "scheduler/queue/coarse/backlog.hpp"
#include "scheduler/queue/coarse/coarse_plan.hpp"

namespace blomers::queue {
namespace {

constexpr int tasks_for_a_job = 10;
constexpr std::size_t dependencies_for_a_task = 50;

std::vector<const QueuedJob*> listed(const Queue& queue) {
  std::vector<const QueuedJob*> jobs;
  jobs.reserve(queue.jobs().size());
  for (const auto& [id, job] : queue.jobs()) jobs.push_back(&job);
  return jobs;
}

std::size_t dependencies_of(const QueuedJob& job) {
  std::size_t count = job.awaited().pending.size() * static_cast<std::size_t>(job.waiting());
  for (const model::Task& task : job.job().tasks) count += task.after.size();
  return count;
}

bool is_short(std::span<const QueuedJob* const> jobs, std::span<const Slice> order, int detailed_tasks) {
  std::int64_t size = 0;
  std::set<std::size_t> counted;
  for (std::size_t at = 0; at < order.size() && size <= detailed_tasks; ++at) {
    size += order[at].copies;
    if (counted.insert(order[at].job).second)
      size += tasks_for_a_job +
              static_cast<std::int64_t>(dependencies_of(*jobs[order[at].job]) / dependencies_for_a_task);
  }
  return size <= detailed_tasks;
}

}  // namespace

std::int64_t size_for_planning(const Queue& queue) {
  std::int64_t size = queue.task_count() + tasks_for_a_job * std::ssize(queue.jobs());
  for (const auto& [id, job] : queue.stopping()) size += job.task_count();
  for (const auto& [id, job] : queue.jobs())
    size += static_cast<std::int64_t>(dependencies_of(job) / dependencies_for_a_task);
  return size;
}

RollingHorizon::RollingHorizon(const Queue& queue, const PoolFor& pool_for, const Rules& rules,
                               Timestamp origin, const Schedule& earlier, int detailed_tasks)
    : queue_(queue), origin_(origin), jobs_(listed(queue)), kinds_(jobs_, pool_for) {
  // The order needs run times, and those are predicted only for what the order selects.
  const RoughTimes stated;
  order_ =
      service_order(jobs_, queue, kinds_, earlier.backlog ? earlier.backlog->times : stated, rules, origin);
  has_room_for_all_ = is_short(jobs_, order_, detailed_tasks);
  choice_ = choose_window(jobs_, order_, queue, kinds_, origin,
                          has_room_for_all_ ? 8 * detailed_tasks : detailed_tasks / 10);
  window_ = std::make_shared<const Window>(std::move(choice_.window));
  choose_samples();
}

void RollingHorizon::choose_samples() {
  constexpr int samples_of_a_key = 4;
  constexpr int cost_of_a_task = 20;
  constexpr int most_copies_predicted = 200;
  int budget = 4000;  // copies
  std::unordered_map<std::uint64_t, int> samples;
  for (const auto& [id, entry] : window_->jobs) {
    const QueuedJob* const job = queue_.find(id);
    if (job == nullptr) continue;
    std::set<std::size_t>& positions = estimated_[id];
    for (const Window::Part& part : entry.parts) {
      positions.insert(part.task);
      ++samples[RoughTimes::key_of(*job, part.task)];
    }
  }
  for (std::size_t at = 0; at < order_.size() && budget > 0; ++at) {
    const QueuedJob& job = *jobs_[order_[at].job];
    const std::size_t position = order_[at].task;
    int& count = samples[RoughTimes::key_of(job, position)];
    if (count >= samples_of_a_key || job.job().tasks[position].command.empty()) continue;
    ++count;
    if (!estimated_[job.id()].insert(position).second) continue;
    const int copies = job.definition().facts(position).copies;
    const bool has_one_time = copies > most_copies_predicted && job.job().tasks[position].sweep.empty();
    budget -= cost_of_a_task + (has_one_time ? 1 : std::min(copies, most_copies_predicted));
  }
}

std::vector<const QueuedJob*> RollingHorizon::jobs_to_estimate() const {
  std::vector<const QueuedJob*> jobs;
  jobs.reserve(estimated_.size());
  for (const auto& [id, positions] : estimated_) jobs.push_back(queue_.find(id));
  return jobs;
}

bool RollingHorizon::is_whole(JobId id) const {
  const auto entry = window_->jobs.find(id);
  return entry != window_->jobs.end() && entry->second.whole;
}

prediction::Selection RollingHorizon::tasks_to_estimate() const {
  prediction::Selection selection;
  for (const auto& [id, positions] : estimated_) {
    if (is_whole(id)) continue;
    const JobDefinition& definition = queue_.find(id)->definition();
    std::vector<int>& tasks = selection[id];
    for (const std::size_t position : positions) tasks.push_back(static_cast<int>(position));
    std::ranges::sort(tasks, {}, [&](int position) { return definition.facts(position).place_in_order; });
  }
  return selection;
}

/// Until then, no task that was left out would have started. Later, the detailed plan has room that is not
/// real.
double RollingHorizon::horizon_of(const Schedule& schedule) const {
  std::map<std::size_t, double> last_starts;
  for (const std::size_t index : schedule.by_start) {
    const model::PlacedTask& placed = schedule.plan.placements[index];
    if (queue_.find(placed.job_id) == nullptr) continue;
    const QueuedJob& job = *queue_.find(placed.job_id);
    const std::size_t position = job.definition().position_of(placed.task).value();
    const std::size_t row = kinds_.of(job, position).slots.row;
    if (choice_.cut_rows.contains(row) && job.waits_left(position) == 0 && !job.awaited().whole &&
        job.job().start <= origin_)
      last_starts[row] = placed.start;
  }
  double horizon = model::never;
  for (const auto& [row, start] : last_starts) horizon = std::min(horizon, start);
  return horizon;
}

void RollingHorizon::complete(Schedule& schedule, const prediction::Estimates& estimates) {
  constexpr double rounding = 1e-3;
  constexpr Seconds shortest_life{0.05};
  constexpr Seconds longest_life{10};
  const double horizon = horizon_of(schedule);
  std::erase_if(schedule.plan.placements, [&](const model::PlacedTask& placed) {
    return !placed.running && placed.start > std::max(horizon - rounding, rounding) &&
           window_->jobs.at(placed.job_id).yields;
  });
  schedule.index_starts();
  schedule.lasts =
      std::clamp(std::min(Seconds{horizon / 2}, choice_.next_start - origin_), shortest_life, longest_life);

  const auto backlog = std::make_shared<Backlog>(Backlog{.pool = kinds_.pool()});
  for (const auto& [id, positions] : estimated_) {
    for (const std::size_t position : positions) backlog->times.learn(*queue_.find(id), position, estimates);
  }
  backlog->partly_placed = plan_coarsely(jobs_, order_, kinds_, backlog->times, schedule);
  schedule.backlog = backlog;
}

}  // namespace blomers::queue
