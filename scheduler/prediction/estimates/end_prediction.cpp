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

/// The simulator's steps for one plan, over all samples: a few milliseconds.
constexpr std::size_t step_budget = 300'000;
constexpr std::size_t steps_of_draw = 8;
constexpr std::size_t least_samples = 19;
constexpr std::size_t most_samples = 149;
constexpr std::size_t most_simulated = 2000;

/// What no model knows of, such as a node's speed being a little off.
constexpr double unmodelled_spread = 0.03;
/// With no estimate, the cautious time is this many times the assumed one.
constexpr double unknown_stretch = 10;

/// Gives each job's end if each task takes its factor times its planned time; a running one, times what is
/// left of it. Each start costs the overhead.
using Simulate = std::function<std::vector<Time>(std::span<const double> factors, Time overhead)>;

/// A placed task that has a command, and has not ended.
struct OpenTask {
  Index task = 0;
  const Estimates::Known* known = nullptr;
  int copy = 0;
  const Estimates::Progress* progress = nullptr;  ///< null if it has not started
  Basis basis = Basis::none;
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

  void draw(std::span<const OpenTask> tasks, std::vector<double>& factors) {
    ++sample_;
    user_errors_.resize(std::max<std::size_t>(1, problem_.users.size()));
    for (double& error : user_errors_) error = run_times::draw_normal(random_);
    const double common = std::exp(unmodelled_spread * run_times::draw_normal(random_));
    const double cpu_share = std::min(1.0, 2 * random_.unit());
    for (const OpenTask& open : tasks) {
      const double unslowed = slowdown_of(cpu_share, open.load_factor) * open.load_factor;
      factors[open.task] = factor_of(open, common * unslowed);
    }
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

/// Stands in for a simulation: a job's own time grows as its work does, and its wait as the others' work
/// does.
Simulate stretching(const model::Problem& problem, const model::PlanRecord& record,
                    std::span<const OpenTask> drawn) {
  return [&problem, &record, drawn](std::span<const double> factors, Time overhead) {
    struct Work {
      double planned = 1e-9;
      double real = 1e-9;
      double longest = 0;
    };
    std::vector<Work> jobs(problem.jobs.size());
    Work all{2e-9, 2e-9};
    for (const OpenTask& open : drawn) {
      const Time real = open.planned * factors[open.task] + (open.progress != nullptr ? 0 : overhead);
      for (Work* work : {&jobs[problem.tasks[open.task].job], &all})
        *work = {work->planned + open.planned, work->real + real, std::max(work->longest, real)};
    }
    std::vector<Time> ends;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const Time start = std::max(0.0, record.jobs[job].start.value_or(0));
      const Time release = std::min(start, problem.jobs[job].release);
      const Work& own = jobs[job];
      ends.push_back(
          release + (start - release) * (all.real - own.real) / std::max(all.planned - own.planned, 1e-9) +
          std::max(own.longest, (record.jobs[job].end.value_or(start) - start) * own.real / own.planned));
    }
    return ends;
  };
}

/// Some of a great many, and the first of each job.
std::vector<OpenTask> thinned(const model::Problem& problem, const std::vector<OpenTask>& all) {
  const std::size_t stride = all.size() / most_simulated + 1;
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

/// The samples are sorted. The next draw falls below the result with a chance of `share`.
Time quantile_of(const std::vector<Time>& samples, double share) {
  const double position = share * static_cast<double>(samples.size() + 1) - 1;
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(samples[below], samples[below + 1], position - static_cast<double>(below));
}

}  // namespace

void predict_ends(const Estimates& estimates, const model::NamedProblem& named, const model::Plan& plan,
                  online::Simulator& simulator, model::PlanRecord& record) {
  const model::Problem& problem = named.problem;
  const std::vector<OpenTask> open = open_tasks_of(estimates, named, plan, record);
  const std::vector<Basis> bases = bases_of(problem, open);
  for (std::size_t job = 0; job < record.jobs.size(); ++job) {
    model::PlannedJob& planned = record.jobs[job];
    planned.cautious_end = planned.end;
    if (planned.end) planned.prediction = {*planned.end, *planned.end, bases[job]};
  }
  if (open.empty()) return;

  const std::vector<OpenTask> drawn = thinned(problem, open);
  double overhead = 0;
  for (const OpenTask& each : drawn)
    overhead += estimates.learner().overhead(each.known->entry->job->job().user).count() /
                static_cast<double>(drawn.size());

  std::vector<double> factors(problem.tasks.size(), 1);
  for (const OpenTask& each : drawn) factors[each.task] = each.basis == Basis::none ? unknown_stretch : 1;
  Simulate ends_with = stretching(problem, record, drawn);
  if (problem.tasks.size() < most_simulated)
    ends_with = std::bind_front(&online::Simulator::job_ends, &simulator);
  const std::vector<Time> if_long = ends_with(factors, overhead);
  const bool any_unknown = std::ranges::count(drawn, Basis::none, &OpenTask::basis) > 0;
  const std::size_t cost = steps_of_draw * drawn.size() + static_cast<std::size_t>(simulator.steps());
  if (cost * least_samples > 4 * step_budget) ends_with = stretching(problem, record, drawn);

  FactorSampler sampler(estimates, problem, record.origin);
  std::vector<std::vector<Time>> samples(record.jobs.size());
  for (std::size_t left = std::clamp(step_budget / cost, least_samples, most_samples); left > 0; --left) {
    sampler.draw(drawn, factors);
    const std::vector<Time> ends = ends_with(factors, overhead);
    for (std::size_t job = 0; job < ends.size(); ++job) samples[job].push_back(ends[job]);
  }

  for (std::size_t job = 0; job < record.jobs.size(); ++job) {
    model::PlannedJob& planned = record.jobs[job];
    if (!planned.prediction) continue;
    auto& [optimistic, expected, basis] = *planned.prediction;
    std::ranges::sort(samples[job]);
    if (any_unknown && if_long[job] > 3 * (expected + overhead))
      basis = Basis::none;  // it waits for work that has no estimate
    // Until something is learned, the user is taken at their word.
    if (basis > Basis::estimate) expected = quantile_of(samples[job], 0.5);
    optimistic = std::min(expected, quantile_of(samples[job], 0.1));
    planned.cautious_end =
        std::max(expected, basis == Basis::none ? if_long[job] : quantile_of(samples[job], 0.9));
  }
}

}  // namespace blomers::prediction
