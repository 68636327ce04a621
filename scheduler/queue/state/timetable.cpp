#include "scheduler/queue/state/timetable.hpp"

#include <algorithm>
#include <utility>

#include "scheduler/queue/state/start_limits.hpp"

namespace blomers::queue {
namespace {

/// Plans are rounded, so an end this close after a start is taken to come before it.
constexpr Seconds rounding{1e-4};

/// The plan keeps a reservation within its limits, unless a command has run over its time.
bool passes_a_limit(const Queue& queue, const Schedule& schedule, const QueuedJob& job,
                    const std::string& copy, const Run& run) {
  const bool may_pass = schedule.pool.quotas.empty()
                            ? job.has_commands()
                            : std::ranges::any_of(queue.running_jobs(), &QueuedJob::has_commands);
  return may_pass && !StartLimits(queue, schedule).is_within_limits(job, copy, run);
}

}  // namespace

Run run_of(const model::PlacedTask& placed, Timestamp origin, Run::State state) {
  Run run{state, {placed.node}, placed.cores, origin + Seconds{placed.start}, origin + Seconds{placed.end}};
  run.nodes.insert(run.nodes.end(), placed.other_nodes.begin(), placed.other_nodes.end());
  return run;
}

Transition end_copy(QueuedJob& job, const std::string& copy, Run run, TaskState state) {
  run.state = Run::State::done;
  Transition end{job.id(), copy, std::move(run), state, job.retry_state(copy)};
  end.skipped = state == TaskState::done     ? job.record(copy, end.run)
                : state == TaskState::failed ? job.fail(copy, end.run)
                                             : job.abandon(copy, end.run);
  return end;
}

Timetable::Timetable(const Queue& queue) {
  for (const QueuedJob* job : queue.running_jobs()) {
    for (const auto& [task, run] : job->runs()) {
      if (job->task(task)->command.empty()) ends_.emplace(run.end, std::pair{job->id(), task});
    }
  }
}

void Timetable::adopt(std::shared_ptr<const Schedule> schedule) {
  schedule_ = std::move(schedule);
  begun_ = 0;
  slipping_ = false;
}

void Timetable::follow_clock(Seconds step) {
  Schedule moved = *schedule_;
  moved.plan.origin += step;
  schedule_ = std::make_shared<const Schedule>(std::move(moved));
  for (auto& [end, task] : std::exchange(ends_, {})) ends_.emplace(end + step, std::move(task));
}

std::optional<Timestamp> Timetable::next_start() const {
  if (begun_ == schedule_->by_start.size()) return std::nullopt;
  return schedule_->plan.origin + Seconds{schedule_->plan.placements[schedule_->by_start[begun_]].start};
}

std::optional<Timestamp> Timetable::next_due() const {
  const std::optional<Timestamp> start = next_start();
  if (ends_.empty()) return start;
  return std::min(ends_.begin()->first, start.value_or(Timestamp::max()));
}

std::vector<Transition> Timetable::advance(Queue& queue, Timestamp now) {
  std::vector<Transition> transitions;
  for (std::optional<Timestamp> due = next_due(); due && *due <= now; due = next_due()) {
    if (!ends_.empty() && ends_.begin()->first <= *due + rounding) {
      end_next(queue, transitions);
    } else {
      begin_next(queue, transitions);
    }
  }
  return transitions;
}

void Timetable::begin_next(Queue& queue, std::vector<Transition>& transitions) {
  const std::size_t index = schedule_->by_start[begun_++];
  const model::PlacedTask& placed = schedule_->plan.placements[index];
  QueuedJob* job = queue.find(placed.job_id);
  if (job == nullptr || !job->is_waiting(placed.task)) return;
  if (!job->ready(placed.task) || job->lacks_dispatcher() || !job->task(placed.task)->command.empty()) {
    slipping_ = true;
    return;
  }
  const Run run = run_of(placed, schedule_->plan.origin, Run::State::running);
  if (passes_a_limit(queue, *schedule_, *job, placed.task, run)) {
    slipping_ = true;
    return;
  }
  queue.start(job->id(), placed.task, run);
  ends_.emplace(run.end, std::pair{job->id(), placed.task});
  transitions.push_back({job->id(), placed.task, run});
}

void Timetable::end_next(Queue& queue, std::vector<Transition>& transitions) {
  const auto entry = ends_.extract(ends_.begin());
  const auto& [id, task] = entry.mapped();
  QueuedJob* job = queue.find(id);
  if (job == nullptr || !job->running_tasks().contains(task)) return;
  Run run = job->runs().at(task);
  if (run.end != entry.key()) return;  // that of an earlier attempt
  transitions.push_back(end_copy(*job, task, std::move(run), TaskState::done));
}

}  // namespace blomers::queue
