#include "scheduler/queue/coarse/coarse_plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "scheduler/queue/coarse/blocks.hpp"
#include "scheduler/queue/coarse/capacity_buckets.hpp"

namespace blomers::queue {
namespace {

using model::Basis;
using model::never;

/// How sure the run times are of all the work that has been booked, since a far-off job waits for it.
class Certainty {
 public:
  void add(const RoughTimes::Time& time, double work) {
    by_basis_.at(static_cast<std::size_t>(time.basis)) += work;
    spread_ += time.spread * work;
    total_ += work;
  }

  /// The weakest of a third of the work.
  Basis basis() const {
    double sum = 0;
    for (std::size_t at = 0; at < by_basis_.size(); ++at) {
      sum += by_basis_[at];
      if (sum > total_ / 3) return static_cast<Basis>(at);
    }
    return Basis::estimate;
  }

  /// With the coarse plan's own error.
  double spread() const { return std::hypot(total_ > 0 ? spread_ / total_ : 0, 0.03); }

 private:
  std::array<double, static_cast<std::size_t>(Basis::runs) + 1> by_basis_{};
  double spread_ = 0;
  double total_ = 0;
};

struct CoarseJob {
  std::optional<double> release;      ///< known once the jobs that it waits for are booked
  std::vector<double> task_releases;  ///< by position; empty until one is later than the job's
  double start = never;
  double end = 0;
  double longest = 0;  ///< of its copies
  double spread = 0;
  Basis basis = Basis::runs;
  bool has_unknown = false;  ///< a task with no estimate
  int placed = 0;            ///< of its waiting copies, by the detailed plan
  int booked = 0;
  int unplaced = 0;
};

void predict_end(const CoarseJob& coarse, model::PlannedJob& planned) {
  constexpr double first_decile = 1.28;  // standard deviations
  constexpr double unknown_stretch = 10;
  const double from = std::min(coarse.release.value_or(0), *planned.end);
  const auto stretched = [&](double factor) { return from + (*planned.end - from) * factor; };
  const Basis basis = coarse.has_unknown ? Basis::default_guess : coarse.basis;
  // Until something is learned, the user is taken at their word.
  const double median = std::exp(-coarse.spread * coarse.spread / 2);
  const double expected = basis > Basis::estimate ? stretched(median) : *planned.end;
  const double reach = std::exp(first_decile * coarse.spread);
  planned.prediction = {stretched(median / reach), expected, basis};
  planned.cautious_end =
      std::max(expected, stretched(basis == Basis::default_guess ? unknown_stretch : median * reach));
}

class CoarsePlanner {
 public:
  CoarsePlanner(std::span<const QueuedJob* const> jobs, TaskKinds& kinds, const RoughTimes& times,
                Schedule& schedule)
      : jobs_(jobs),
        kinds_(kinds),
        times_(times),
        schedule_(schedule),
        origin_(schedule.plan.origin),
        buckets_(kinds, origin_),
        coarse_(jobs.size()) {
    for (const model::PlacedTask& placed : schedule.plan.placements) {
      const auto job = placed.running ? std::nullopt : place_of(jobs, placed.job_id);
      if (!job) continue;
      ++placed_[jobs[*job]->task(placed.task)];
      ++coarse_[*job].placed;
    }
    for (const model::UnplacedTask& task : schedule.plan.unplaced) {
      if (const auto job = place_of(jobs, task.job_id)) unplaced_.insert(jobs[*job]->task(task.task));
    }
    for (std::size_t job = 0; job < jobs.size(); ++job) hold_running(job);
  }

  void book(const Slice& slice) {
    const QueuedJob& job = *jobs_[slice.job];
    CoarseJob& coarse = coarse_[slice.job];
    if (!coarse.release) coarse.release = release_of(job);
    const double release =
        std::max(*coarse.release, coarse.task_releases.empty() ? 0 : coarse.task_releases[slice.task]);
    const bool fits = kinds_.of(job, slice.task).fits && !unplaced_.contains(&job.job().tasks[slice.task]);
    const double end = fits && release != never ? book_copies(slice, release) : never;
    (end == never ? coarse.unplaced : coarse.booked) += slice.copies;
    note_end(slice.job, slice.task, end);
  }

  std::set<JobId> finish() && {
    constexpr std::size_t most_tentative = 1000;
    model::PlanRecord& plan = schedule_.plan;
    std::set<JobId> partly_placed;
    plan.jobs.reserve(plan.jobs.size() + jobs_.size());
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      const QueuedJob& queued = *jobs_[job];
      const auto position = schedule_.positions.find(queued.id());
      if (position == schedule_.positions.end()) {
        describe(job, plan.jobs.emplace_back(outline_of(queued.job())));
        // Alerts name the first few.
        if (queued.lacks_dispatcher() && !queued.held() && schedule_.tentative.size() < most_tentative)
          schedule_.tentative.insert(queued.id());
      } else if (coarse_[job].placed < queued.waiting() && !is_covered(job, plan.jobs[position->second])) {
        describe(job, plan.jobs[position->second]);
        partly_placed.insert(queued.id());
      }
    }
    add_blocks(bookings_, kinds_, plan);
    plan.makespan = 0;
    for (const model::PlacedTask& placed : plan.placements)
      plan.makespan = std::max(plan.makespan, placed.end);
    for (const model::PlannedBlock& block : plan.blocks) plan.makespan = std::max(plan.makespan, block.end);
    for (const model::PlannedJob& job : plan.jobs)
      plan.makespan = std::max(plan.makespan, job.end.value_or(0));
    plan.lower_bound =
        std::min(plan.makespan, std::max(plan.lower_bound, work_ / std::max(kinds_.power(), 1e-9)));
    return partly_placed;
  }

 private:
  double time_of(Timestamp time) const { return (time - origin_).count(); }

  /// Whether the detailed plan has dealt with all of it, by placing it or by saying why not.
  bool is_covered(std::size_t job, const model::PlannedJob& planned) const {
    return coarse_[job].placed + planned.unplaced == jobs_[job]->waiting();
  }

  void hold_running(std::size_t job) {
    const QueuedJob& queued = *jobs_[job];
    for (const auto& [copy, run] : queued.runs()) {
      const std::size_t position = queued.definition().position_of(copy).value();
      const TaskKind& kind = kinds_.of(queued, position);
      std::vector<Claim> claims = kinds_.limits_of(queued, position);
      claims.insert(claims.end(), kind.resources.begin(), kind.resources.end());
      if (kind.fits) claims.push_back(kind.slots);
      buckets_.hold(run, claims);
      note_end(job, position, time_of(run.end));
      coarse_[job].start = std::min(coarse_[job].start, time_of(run.start));
    }
  }

  void note_end(std::size_t job, std::size_t position, double end) {
    CoarseJob& coarse = coarse_[job];
    coarse.end = std::max(coarse.end, end);
    for (const std::size_t successor : jobs_[job]->definition().facts(position).successors) {
      coarse.task_releases.resize(jobs_[job]->job().tasks.size());
      coarse.task_releases[successor] = std::max(coarse.task_releases[successor], end);
    }
  }

  /// Never, unless all of it has been booked.
  double end_of(std::size_t job) const {
    return coarse_[job].booked == jobs_[job]->waiting() ? coarse_[job].end : never;
  }

  double release_of(const QueuedJob& job) const {
    std::optional<double> met;
    for (const model::JobDependency& dependency : job.awaited().pending) {
      const auto other =
          job.awaited().whole && !dependency.each ? place_of(jobs_, dependency.job) : std::nullopt;
      if (!other) continue;
      const double time =
          dependency.on == model::JobDependency::On::start ? coarse_[*other].start : end_of(*other);
      met = job.job().after_any ? std::min(time, met.value_or(time)) : std::max(time, met.value_or(time));
    }
    return std::max({0.0, met.value_or(0), time_of(job.job().start.value_or(origin_))});
  }

  /// Gives the end of the last.
  double book_copies(const Slice& slice, double release) {
    const QueuedJob& job = *jobs_[slice.job];
    CoarseJob& coarse = coarse_[slice.job];
    const TaskKind& kind = kinds_.of(job, slice.task);
    const std::vector<Claim> limits = kinds_.limits_of(job, slice.task);
    const RoughTimes::Time rough = times_.of(job, slice.task);
    const double time = (rough.mean + rough.overhead * kind.speed).count();
    const double duration = time / kind.speed;

    int near = 0;
    if (const auto placed = placed_.find(&job.job().tasks[slice.task]); placed != placed_.end()) {
      near = std::min(placed->second, slice.copies);
      placed->second -= near;
    }
    CapacityBuckets::Span span =
        near > 0 ? buckets_.book(kind, limits, time, near, release) : CapacityBuckets::Span{};
    if (const int far = slice.copies - near; far > 0) {
      const CapacityBuckets::Span rest = buckets_.book(kind, limits, time, far, release);
      if (rest.end != never)
        bookings_.push_back(
            {&job, slice.task, far, kind.node_set, rest.start, rest.end, far * duration * kind.cores});
      span = {std::min(span.start, rest.start), rest.end};
    }
    if (span.end == never) return never;

    work_ += slice.copies * rough.mean.count() * kind.cores;
    certainty_.add(rough, slice.copies * time * kind.cores);
    coarse.start = std::min(coarse.start, span.start);
    coarse.longest = std::max(coarse.longest, duration);
    coarse.basis = certainty_.basis();
    coarse.spread = certainty_.spread();
    coarse.has_unknown |= rough.basis == Basis::default_guess;
    // A fluid ends everywhere at once. Real copies end over the length of one, in their last round.
    double part = kind.slots.part;
    for (const Claim& limit : limits) part = std::max(part, limit.part);
    const double last_round = job.copies_waiting(slice.task) * part > 1 ? duration * (1 - part) / 2 : 0;
    return std::max(span.start + duration, span.end + last_round);
  }

  model::PlannedJob outline_of(const model::Job& job) const {
    return {.name = job.name,
            .user = job.user,
            .priority = job.priority,
            .deadline = job.deadline ? std::optional(time_of(*job.deadline)) : std::nullopt,
            .id = job.id};
  }

  /// A job's last copy that waits for its counterpart cannot begin before that has ended.
  void follow_counterparts(std::size_t job) {
    if (!jobs_[job]->awaits_by_copy()) return;
    for (const model::JobDependency& dependency : jobs_[job]->awaited().pending) {
      if (const auto other = dependency.each ? place_of(jobs_, dependency.job) : std::nullopt)
        coarse_[job].end = std::max(coarse_[job].end, end_of(*other) + coarse_[job].longest);
    }
  }

  void describe(std::size_t job, model::PlannedJob& planned) {
    follow_counterparts(job);
    const CoarseJob& coarse = coarse_[job];
    if (coarse.placed == 0 && jobs_[job]->running() == 0)
      planned.start = coarse.start != never ? std::optional(coarse.start) : std::nullopt;
    planned.unplaced = std::max(planned.unplaced, coarse.unplaced);
    const double placed_end = coarse.placed > 0 ? planned.end.value_or(0) : 0;
    planned.end = planned.cautious_end = std::nullopt;
    planned.prediction.reset();
    planned.lateness = 0;
    if (planned.unplaced > 0 || end_of(job) == never || jobs_[job]->waiting() == 0) return;
    planned.end = std::max(end_of(job), placed_end);
    if (planned.deadline) planned.lateness = std::max(0.0, *planned.end - *planned.deadline);
    predict_end(coarse, planned);
  }

  std::span<const QueuedJob* const> jobs_;
  TaskKinds& kinds_;
  const RoughTimes& times_;
  Schedule& schedule_;
  Timestamp origin_;
  CapacityBuckets buckets_;
  std::vector<CoarseJob> coarse_;  ///< by job
  std::unordered_map<const model::Task*, int>
      placed_;  ///< copies in the detailed plan that are still to be booked
  std::set<const model::Task*> unplaced_;
  std::vector<Booking> bookings_;
  Certainty certainty_;
  double work_ = 0;
};

}  // namespace

std::set<JobId> plan_coarsely(std::span<const QueuedJob* const> jobs, std::span<const Slice> order,
                              TaskKinds& kinds, const RoughTimes& times, Schedule& schedule) {
  CoarsePlanner planner(jobs, kinds, times, schedule);
  for (const Slice& slice : order) planner.book(slice);
  return std::move(planner).finish();
}

}  // namespace blomers::queue
