#include "scheduler/prediction/estimates/end_prediction.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace blomers::prediction {
namespace {

using model::Basis;
using model::Index;
using model::Time;

/// For one plan, over all samples: a few milliseconds of each.
constexpr std::size_t draw_budget = 20'000;
constexpr std::size_t step_budget = 200'000;
constexpr std::size_t least_samples = 15;
constexpr std::size_t most_samples = 150;
constexpr std::size_t most_drawn = 2000;

/// What no model knows of, such as a node's speed being a little off.
constexpr double unmodelled_spread = 0.03;
/// The priors allow for more kinds of work than occur, so nine real ends in ten fall below this quantile of
/// the samples, once something has been learned.
constexpr double learned_cautious_share = 0.8;
/// With no estimate, the cautious time is this many times the assumed one.
constexpr double unknown_stretch = 10;

/// A placed task that has a command, and has not ended.
struct OpenTask {
  Index task = 0;
  const Estimates::Known* known = nullptr;
  int copy = 0;
  const Estimates::Progress* progress = nullptr;  ///< null if it has not started
  Basis basis = Basis::default_guess;
  Time planned = 0;        ///< from its start, or from the origin
  double load_factor = 1;  ///< of its node, if it is not known how far load slows it
};

std::vector<OpenTask> open_tasks_of(const Estimates& estimates, const model::NamedProblem& named,
                                    const model::Plan& plan, const model::PlanRecord& record) {
  std::vector<bool> pinned(named.problem.tasks.size());
  for (const model::Problem::Running& running : named.problem.running) pinned[running.task] = true;
  std::vector<OpenTask> open;
  for (Index task = 0; task < std::ssize(named.problem.tasks); ++task) {
    const model::Placement& place = plan.placements[task];
    const std::string& name = named.task_names[task];
    const Estimates::Known* known = estimates.find(record.jobs[named.problem.tasks[task].job].id, name);
    if (known == nullptr || !place.placed() || place.end <= 0) continue;
    const int copy = std::min(model::copy_named(*known->entry->task, name).value_or(0), known->copies - 1);
    const auto progress = known->running.find(copy);
    if (pinned[task] != (progress != known->running.end())) continue;
    const model::Node* node = known->cpu_share ? nullptr : estimates.node(record.nodes[place.node].name);
    open.push_back({task, known, copy, pinned[task] ? &progress->second : nullptr, known->basis_of(copy),
                    pinned[task] ? place.end : place.end - place.start,
                    node != nullptr ? node->load_factor : 1});
  }
  return open;
}

/// Draws all the tasks' times together, so that those which are alike are wrong alike.
class FactorSampler {
 public:
  FactorSampler(const Estimates& estimates, const model::Problem& problem, Timestamp origin)
      : problem_(problem), origin_(origin), groups_(estimates.groups()) {}

  /// Each task's time over its planned time; for a running one, of what is left.
  std::vector<double> draw(std::span<const OpenTask> tasks) {
    ++sample_;
    user_errors_.resize(std::max<std::size_t>(1, problem_.users.size()));
    for (double& error : user_errors_) error = run_times::draw_normal(random_);
    const double common = std::exp(unmodelled_spread * run_times::draw_normal(random_));
    // Most tasks either compute all the time, or mostly wait.
    const double cpu_share = std::clamp(4 * random_.unit() - 1, 0.0, 1.0);
    std::vector<double> factors;
    factors.reserve(tasks.size());
    for (const OpenTask& open : tasks) {
      const double unslowed = slowdown_of(cpu_share, open.load_factor) * open.load_factor;
      factors.push_back(factor_of(open, common * unslowed));
    }
    return factors;
  }

 private:
  struct Group {
    int sample = 0;  ///< that `draw` is of
    run_times::Cohort::Draw draw;
    std::vector<Seconds> times;  ///< by member; 0 for one that is not drawn
  };

  Seconds draw_time(const OpenTask& open) {
    const Estimates::Known& known = *open.known;
    Group& group = groups_[known.group];
    if (std::exchange(group.sample, sample_) != sample_) {
      group.draw =
          known.cohort->draw(user_errors_[problem_.jobs[problem_.tasks[open.task].job].user], random_);
      group.times.resize(known.cohort->members().size());
    }
    double surprise = 0;
    if (const Estimates::Known* before = known.upstream) {
      const std::vector<Seconds>& times = groups_[before->group].times;
      const std::size_t member = before->member_of(open.copy);
      if (!times.empty() && times[member] > Seconds{0})
        surprise = before->cohort->surprise_in(member, times[member]);
    }
    const std::size_t member = known.member_of(open.copy);
    return group.times[member] = known.cohort->sample(group.draw, member, surprise, random_);
  }

  double factor_of(const OpenTask& open, double scale) {
    if (open.planned <= 0) return 1;
    const Seconds whole = draw_time(open);
    if (open.progress != nullptr) {
      Estimates::Progress scaled = *open.progress;
      scaled.pace *= scale;
      return std::max(0.0, (open.known->end_of(scaled, whole) - origin_).count()) / open.planned;
    }
    const double factor =
        scale * whole / std::max(open.known->planned_of(open.copy), run_times::shortest_run);
    const std::optional<Seconds>& limit = open.known->entry->task->execution.time_limit;
    return limit ? std::min(factor, limit->count() / open.planned) : factor;
  }

  const model::Problem& problem_;
  Timestamp origin_;
  Random random_{1};  ///< always the same, so that a prediction moves only when what is known does
  int sample_ = 0;
  std::vector<double> user_errors_;
  std::vector<Group> groups_;
};

/// A rough and quick stand-in for the simulator: each start moves as the work before it has grown.
class PlanStretcher {
 public:
  PlanStretcher(const model::Problem& problem, const model::Plan& plan, const model::PlanRecord& record,
                std::span<const OpenTask> tasks)
      : problem_(problem), plan_(plan), tasks_(tasks), order_(tasks.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t i) { return plan.placements[tasks[i].task].start; });
    for (const model::PlannedJob& job : record.jobs) tails_.push_back(job.end.value_or(0));
    for (const OpenTask& open : tasks) {
      const Index job = problem.tasks[open.task].job;
      tails_[job] = std::min(tails_[job], record.jobs[job].end.value_or(0) - plan.placements[open.task].end);
    }
  }

  /// `factors` has one for each of the tasks.
  std::vector<Time> job_ends(std::span<const double> factors, Time overhead) const {
    std::vector<Time> ends = tails_;
    double planned_work = 1e-9;
    double real_work = 1e-9;
    for (const std::size_t i : order_) {
      const OpenTask& open = tasks_[i];
      const model::Placement& place = plan_.placements[open.task];
      const Index job = problem_.tasks[open.task].job;
      const Time release = std::clamp(place.start, 0.0, problem_.jobs[job].release);
      const Time start = release + std::max(0.0, place.start - release) * real_work / planned_work;
      const Time time = open.planned * factors[i] + (open.progress != nullptr ? 0 : overhead);
      ends[job] = std::max(ends[job], start + time + tails_[job]);
      planned_work += open.planned * place.cores;
      real_work += time * place.cores;
    }
    return ends;
  }

 private:
  const model::Problem& problem_;
  const model::Plan& plan_;
  std::span<const OpenTask> tasks_;
  std::vector<std::size_t> order_;
  std::vector<Time> tails_;  ///< by job: from the end of the last of these tasks to its own
};

/// Some of a great many, and the first of each job.
std::vector<OpenTask> thinned(const model::Problem& problem, const std::vector<OpenTask>& all) {
  const std::size_t stride = all.size() / most_drawn + 1;
  std::vector<OpenTask> some;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % stride == 0 || problem.tasks[all[i].task].job != problem.tasks[all[i - 1].task].job)
      some.push_back(all[i]);
  }
  return some;
}

/// For each job, the weakest basis of a third of its work. One task with no estimate may take any time.
std::vector<Basis> bases_of(const model::Problem& problem, std::span<const OpenTask> open) {
  constexpr std::size_t kinds = static_cast<std::size_t>(Basis::runs) + 1;
  std::vector<std::array<Time, kinds>> work(problem.jobs.size());
  for (const OpenTask& each : open)
    work[problem.tasks[each.task].job][static_cast<std::size_t>(each.basis)] += each.planned;
  std::vector<Basis> bases;
  for (std::array<Time, kinds>& sums : work) {
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const Time third = sums.front() > 0 ? 0 : sums.back() / 3;
    bases.push_back(sums.back() > 0 ? static_cast<Basis>(std::ranges::upper_bound(sums, third) - sums.begin())
                                    : Basis::estimate);
  }
  return bases;
}

/// Finds the jobs' ends for drawn run times.
class EndSampler {
 public:
  EndSampler(const Estimates& estimates, const model::Problem& problem, const model::Plan& plan,
             online::Simulator* simulator, const model::PlanRecord& record, std::vector<OpenTask> tasks)
      : tasks_(std::move(tasks)),
        sampler_(estimates, problem, record.origin),
        stretcher_(problem, plan, record, tasks_),
        simulator_(problem.tasks.size() < most_drawn ? simulator : nullptr),
        all_factors_(simulator_ != nullptr ? problem.tasks.size() : 0, 1) {
    for (const OpenTask& open : tasks_)
      overhead_ += estimates.learner().overhead(open.known->entry->job->job().user).count();
    overhead_ /= static_cast<double>(tasks_.size());
  }

  Time overhead() const { return overhead_; }

  /// Empty if every task has an estimate.
  std::vector<Time> ends_if_unknown_are_long() {
    if (std::ranges::count(tasks_, Basis::default_guess, &OpenTask::basis) == 0) return {};
    std::vector<double> factors;
    for (const OpenTask& open : tasks_)
      factors.push_back(open.basis == Basis::default_guess ? unknown_stretch : 1);
    return job_ends(factors);
  }

  /// By job, sorted. Only a few draws can be simulated, so they are a stratified sample of many, which are
  /// ranked by their rough ends.
  std::vector<std::vector<Time>> sample() {
    std::vector<std::pair<double, std::vector<double>>> draws(
        std::clamp(draw_budget / tasks_.size(), least_samples, most_samples));
    for (auto& [rank, factors] : draws) {
      factors = sampler_.draw(tasks_);
      for (const Time end : stretcher_.job_ends(factors, overhead_)) rank += std::log(end + 1e-3);
    }
    std::ranges::sort(draws, {}, [](const auto& draw) { return draw.first; });
    const std::size_t count = affordable(draws.size(), draws[draws.size() / 2].second);
    std::vector<std::vector<Time>> samples;
    for (std::size_t stratum = 0; stratum < count; ++stratum) {
      const std::vector<Time> ends = job_ends(draws[(2 * stratum + 1) * draws.size() / (2 * count)].second);
      samples.resize(ends.size());
      for (std::size_t job = 0; job < ends.size(); ++job) samples[job].push_back(ends[job]);
    }
    for (std::vector<Time>& ends : samples) std::ranges::sort(ends);
    return samples;
  }

 private:
  /// How many runs to simulate, by the cost of one. Gives the simulator up if even a few cost too much.
  std::size_t affordable(std::size_t most, std::span<const double> typical) {
    if (simulator_ == nullptr) return most;
    const std::int64_t before = simulator_->steps();
    job_ends(typical);
    const auto cost = static_cast<std::size_t>(simulator_->steps() - before + 1);
    if (cost * least_samples < 8 * step_budget) return std::clamp(step_budget / cost, least_samples, most);
    simulator_ = nullptr;
    return most;
  }

  std::vector<Time> job_ends(std::span<const double> factors) {
    if (simulator_ == nullptr) return stretcher_.job_ends(factors, overhead_);
    for (std::size_t i = 0; i < tasks_.size(); ++i) all_factors_[tasks_[i].task] = factors[i];
    return simulator_->job_ends(all_factors_, overhead_);
  }

  std::vector<OpenTask> tasks_;
  FactorSampler sampler_;
  PlanStretcher stretcher_;
  online::Simulator* simulator_;
  std::vector<double> all_factors_;
  Time overhead_ = 0;
};

/// The samples are sorted. A quantile is steadier as the mean of those around it.
Time quantile_of(const std::vector<Time>& samples, double share) {
  const double reach = std::min(share, 1 - share) / 4;
  double sum = 0;
  for (const double near : {share - reach, share, share + reach}) {
    const double position = near * static_cast<double>(samples.size()) - 0.5;
    const auto below = static_cast<std::size_t>(position);
    sum += std::lerp(samples[below], samples[below + 1], position - static_cast<double>(below));
  }
  return sum / 3;
}

}  // namespace

void predict_ends(const Estimates& estimates, const model::NamedProblem& named, const model::Plan& plan,
                  online::Simulator* simulator, model::PlanRecord& record) {
  const std::vector<OpenTask> open = open_tasks_of(estimates, named, plan, record);
  const std::vector<Basis> bases = bases_of(named.problem, open);
  for (std::size_t job = 0; job < record.jobs.size(); ++job) {
    model::PlannedJob& planned = record.jobs[job];
    planned.cautious_end = planned.end;
    if (planned.end) planned.prediction = {*planned.end, *planned.end, bases[job]};
  }
  if (open.empty()) return;

  EndSampler sampler(estimates, named.problem, plan, simulator, record, thinned(named.problem, open));
  const std::vector<Time> if_long = sampler.ends_if_unknown_are_long();
  const std::vector<std::vector<Time>> samples = sampler.sample();
  for (std::size_t job = 0; job < record.jobs.size(); ++job) {
    model::PlannedJob& planned = record.jobs[job];
    if (!planned.prediction) continue;
    auto& [optimistic, expected, basis] = *planned.prediction;
    const bool waits_for_unknown = !if_long.empty() && if_long[job] > 3 * (expected + sampler.overhead());
    if (waits_for_unknown) basis = Basis::default_guess;
    // Until something is learned, the user is taken at their word.
    if (basis > Basis::estimate) expected = quantile_of(samples[job], 0.5);
    optimistic = std::min(expected, quantile_of(samples[job], 0.1));
    const double share = basis > Basis::estimate ? learned_cautious_share : 0.9;
    const bool is_unknown = basis == Basis::default_guess && !if_long.empty();
    planned.cautious_end = std::max(expected, is_unknown ? if_long[job] : quantile_of(samples[job], share));
  }
}

}  // namespace blomers::prediction
