#include "scheduler/prediction/estimates/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "planner/model/chunks.hpp"
#include "planner/model/conversion/matching.hpp"
#include "scheduler/prediction/estimates/memory_use.hpp"

namespace blomers::prediction {
namespace {

using run_times::CohortRun;
using run_times::Member;

/// A task with more copies is predicted from a sample of them.
constexpr int most_copies_estimated = 2000;
constexpr int sampled_copies = 200;
constexpr std::size_t recent_runs = 16;

/// Of a time limit, and of the mean time of a job's other tasks.
constexpr run_times::Bias under_limit{-0.9, 0.4, 0.4};
constexpr run_times::Bias beside_others{0, 0.2, 0.9};

/// The names of the task's running copies.
std::vector<const std::string*> running_copies(const queue::QueuedJob& job, const model::Task& task) {
  std::vector<const std::string*> copies;
  const std::set<std::string>& running = job.running_tasks();
  if (const auto found = running.find(task.name); found != running.end()) return {&*found};
  const std::string prefix = task.name + '[';
  for (auto copy = running.lower_bound(prefix); copy != running.end() && copy->starts_with(prefix); ++copy)
    copies.push_back(&*copy);
  return copies;
}

/// Keeps the runs that are of the group's own stage, where one command serves several.
void keep_own_stage(const SimilarTasks& group, std::vector<CohortRun>& runs) {
  std::set<std::optional<Seconds>> guesses;
  std::set<std::string> stages;
  for (const SimilarTasks::Entry& entry : group.tasks) {
    guesses.insert(entry.task->estimate_given ? std::optional(entry.task->estimate) : std::nullopt);
    stages.insert(stage_of(entry.task->name));
  }
  const auto is_own = [&](const CohortRun& each) { return stages.contains(stage_of(each.run->work.item)); };
  std::erase_if(runs, [&](const CohortRun& each) { return !guesses.contains(each.run->work.guess); });
  if (std::ranges::any_of(runs, is_own)) std::erase_if(runs, std::not_fn(is_own));
}

/// Finished runs tell best. Running tasks tell sooner.
std::optional<double> cpu_share_of(const SimilarTasks& group, std::span<const CohortRun> runs) {
  double mean = 0;
  int count = 0;
  for (const CohortRun& each : runs.first(std::min(runs.size(), recent_runs))) {
    if (each.run->cpu_share) mean += (*each.run->cpu_share - mean) / ++count;
  }
  if (count > 0) return mean;
  for (const SimilarTasks::Entry& entry : group.tasks) {
    for (const std::string* copy : running_copies(*entry.job, *entry.task)) {
      const auto measured = entry.job->measured().find(*copy);
      if (measured != entry.job->measured().end() && measured->second.cpu_share)
        mean += (*measured->second.cpu_share - mean) / ++count;
    }
  }
  return count > 0 ? std::optional(mean) : std::nullopt;
}

/// The highest peak of the tasks that exceeded their request, by that request.
std::map<Bytes, Bytes> memory_overruns_of(const SimilarTasks& group, std::span<const CohortRun> runs) {
  std::map<Bytes, Bytes> peaks;
  const auto note = [&](Bytes asked, Bytes peak) {
    if (exceeds_request(asked, peak)) peaks[asked] = std::max(peaks[asked], peak);
  };
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (i < recent_runs || runs[i].current) note(runs[i].run->asked_memory, runs[i].run->peak_memory);
  }
  for (const SimilarTasks::Entry& entry : group.tasks) {
    for (const std::string* copy : running_copies(*entry.job, *entry.task)) {
      if (const auto measured = entry.job->measured().find(*copy); measured != entry.job->measured().end())
        note(entry.task->memory, measured->second.memory);
    }
  }
  return peaks;
}

/// A user who now asks for less than those runs did is taken to know why.
Bytes memory_for(const model::Task& task, const std::map<Bytes, Bytes>& overruns) {
  Bytes memory;
  for (const auto& [asked, peak] : overruns) {
    if (asked <= task.memory && exceeds_request(task.memory, peak))
      memory = std::max(memory, memory_to_ask(peak));
  }
  return std::min(memory, task.execution.memory_limit.value_or(memory));
}

}  // namespace

std::size_t Estimates::Known::member_of(int copy) const {
  if (const auto found = running.find(copy); found != running.end()) return found->second.member;
  return first + static_cast<std::size_t>(std::int64_t{copy} * members / copies);
}

model::Basis Estimates::Known::basis_of(int copy) const {
  return cohort->prediction(member_of(copy)).from_runs ? model::Basis::runs : fallback;
}

Timestamp Estimates::Known::end_of(const Progress& progress, Seconds whole) const {
  const Seconds left = whole - cohort->members()[progress.member].work.elapsed;
  return std::min(progress.latest, progress.resumes + std::max(left, Seconds{0}) * progress.pace);
}

// Where short jobs go first, a long one that is taken for short holds up many. The reverse delays only one.
Estimates::Estimates(const run_times::Learner& learner, std::span<const queue::QueuedJob* const> jobs,
                     Timestamp now, NodeFinder nodes, model::Policy policy, Selection selection)
    : learner_(learner),
      now_(now),
      nodes_(std::move(nodes)),
      cautious_(policy == model::Policy::least_slowdown),
      selection_(std::move(selection)),
      groups_(group_similar(jobs, selection_)) {
  for (const queue::QueuedJob* job : jobs) {
    if (job->has_commands()) jobs_[job->id()] = {job, std::vector<Known>(job->job().tasks.size())};
  }
  // Those that have run come first, since they tell of the rest.
  std::vector<std::size_t> untried;
  for (std::size_t position = 0; position < groups_.size(); ++position) {
    std::vector<CohortRun> runs = runs_for(groups_[position]);
    if (runs.empty()) {
      untried.push_back(position);
    } else {
      predict(position, std::move(runs));
    }
  }
  for (const std::size_t position : untried) predict(position, {});
}

std::vector<CohortRun> Estimates::runs_for(const SimilarTasks& group) const {
  // Only a task among others can be recalled, and that needs all the runs.
  const bool lone =
      std::ranges::all_of(group.tasks, [](const auto& entry) { return entry.job->task_count() == 1; });
  const std::size_t most = lone ? 4 * recent_runs : run_times::Learner::runs_per_family;
  std::vector<CohortRun> runs;
  for (int family = 0; family < std::ssize(group.families); ++family) {
    for (const run_times::EarlierRun& earlier : learner_.earlier_runs(group.families[family], most))
      runs.push_back({earlier, family, jobs_.contains(earlier.run->job)});
  }
  if (group.families.size() > 1) std::ranges::sort(runs, std::greater{}, &CohortRun::order);
  if (group.shares_family) keep_own_stage(group, runs);
  return runs;
}

void Estimates::predict(std::size_t position, std::vector<CohortRun> runs) {
  const SimilarTasks& group = groups_[position];
  auto [fallback, basis] = fallback_for(group);
  JobSummary& first_job = jobs_.at(group.tasks.front().job->id());
  fallback.spread = first_job.spread;
  constexpr std::size_t telling_runs = 5;
  const bool tells_of_spread = runs.size() >= telling_runs;
  const std::optional<double> cpu_share = cpu_share_of(group, runs);
  const std::map<Bytes, Bytes> overruns = memory_overruns_of(group, runs);
  // A very short run is all start-up, whatever the job's other commands do.
  const bool tells_of_share = runs.empty() || Seconds{runs.front().seconds} > 10 * run_times::shortest_run;
  std::vector<Member> members;
  std::vector<Known*> tasks;
  for (const SimilarTasks::Entry& entry : group.tasks) {
    JobSummary& job = jobs_.at(entry.job->id());
    if (cpu_share && tells_of_share) job.cpu_share = std::max(job.cpu_share, cpu_share);
    Known& known = *tasks.emplace_back(&job.tasks[entry.task - entry.job->job().tasks.data()]);
    known = {.entry = &entry,
             .group = position,
             .first = members.size(),
             .copies = model::copy_count(*entry.task),
             .fallback = basis,
             .cpu_share = cpu_share ? cpu_share : job.cpu_share,
             .memory = memory_for(*entry.task, overruns)};
    add_members(known, members);
    for (const std::string* copy : running_copies(*entry.job, *entry.task))
      add_running(known, *copy, members);
  }
  const run_times::Cohort& cohort = cohorts_.emplace_back(std::move(members), std::move(runs), fallback);
  for (Known* known : tasks) {
    known->cohort = &cohort;
    set_planned(*known);
    const run_times::Cohort::Prediction& first = cohort.prediction(known->first);
    if (!first.from_runs) continue;
    JobSummary& job = jobs_.at(known->entry->job->id());
    job.log_times += std::log(first.mean.count());
    ++job.learned;
  }
  if (tells_of_spread) first_job.spread = (first_job.spread + cohort.prediction(0).own_spread) / 2;
  if (const auto ratio = cohort.guess_ratio()) bias_of(group.tasks.front().job->job().user).observe(*ratio);
}

void Estimates::add_members(Known& known, std::vector<Member>& members) const {
  const auto& [job, task, work, family] = *known.entry;
  const int sampled = task->sweep.empty() ? 1 : sampled_copies;
  const int most = selection_.contains(job->id()) ? sampled_copies : most_copies_estimated;
  known.members = task->division ? 1 : known.copies > most ? sampled : known.copies;
  const bool one_each = known.members == known.copies;
  if (one_each) known.upstream = upstream_of(known);
  for (int i = 0; i < known.members; ++i) {
    const int copy = static_cast<int>(std::int64_t{i} * known.copies / known.members);
    Member& member = members.emplace_back(Member{work.of_copy(copy), family});
    if (known.upstream != nullptr)
      member.upstream = known.upstream->cohort->residual(known.upstream->member_of(copy));
    if (!one_each) {
      if (!task->division) member.work.item.append("*");  // it stands for many, so its own past is no guide
    } else if (job->done() > 0) {
      member.has_ended = job->state_of(model::copy_name(*task, copy)) > queue::TaskState::running;
    }
  }
}

void Estimates::add_running(Known& known, const std::string& copy, std::vector<Member>& members) const {
  const auto& [job, task, work, family] = *known.entry;
  const queue::Run& run = job->runs().at(copy);
  const std::optional<int> position = model::copy_named(*task, copy);
  if (!position || *position >= known.copies || job->released_tasks().contains(copy)) return;
  const model::Node* slowest = nullptr;
  for (const std::string& name : run.nodes) {
    const model::Node* held = node(name);
    if (held == nullptr) return;
    if (slowest == nullptr || held->speed < slowest->speed) slowest = held;
  }
  if (slowest == nullptr) return;

  queue::Measured measured;
  if (const auto found = job->measured().find(copy); found != job->measured().end()) {
    measured = found->second;
  } else {
    measured.slowdown = slowdown_of(known.cpu_share.value_or(1), slowest->load_factor);
    measured.lost = (now_ - run.start) * (1 - 1 / measured.slowdown);
  }
  const Seconds age =
      std::max(Seconds{0}, now_ - run.start - measured.lost - learner_.overhead(job->job().user));
  double pace = model::run_time(*task, Seconds{1}, slowest->speed / slowest->load_factor, run.cores).count();
  Seconds elapsed = age / pace;
  if (task->division) {
    const double part = model::Chunks(*task->division).part_of(*position);
    elapsed = std::max(Seconds{0}, elapsed - task->division->overhead) / part;
    pace *= part;
  }
  Progress progress{known.member_of(*position), std::max(now_, measured.frozen_until.value_or(now_)),
                    pace * measured.slowdown};
  if (const auto limit = task->execution.time_limit)
    progress.latest = progress.resumes + std::max(*limit - age, task->execution.grace / 10);
  if (known.members != known.copies) {
    progress.member = members.size();
    members.push_back({work.of_copy(*position), family});
  }
  members[progress.member].work.elapsed = elapsed;
  known.running[*position] = progress;
}

/// The one task before it that is one of several like it, and has as many copies.
const Estimates::Known* Estimates::upstream_of(const Known& known) const {
  constexpr std::size_t several = 3;
  const Known* upstream = nullptr;
  for (const model::Dependency& dependency : known.entry->task->after) {
    const Known* before = find(known.entry->job->id(), dependency.task);
    if (before == nullptr || before->members != known.copies || before->cohort->members().size() < several ||
        before->entry->task->sweep != known.entry->task->sweep)
      continue;
    if (upstream != nullptr) return nullptr;
    upstream = before;
  }
  return upstream;
}

std::pair<run_times::Fallback, model::Basis> Estimates::fallback_for(const SimilarTasks& group) {
  using model::Basis;
  const queue::QueuedJob& job = *group.tasks.front().job;
  const model::Task& task = *group.tasks.front().task;
  if (task.estimate_given) {
    const run_times::EstimateBias& learned = bias_of(job.job().user);
    // A guarantee rests on what its user said, until its own commands have run.
    if (!learned.informed() || job.job().service_class == model::ServiceClass::guaranteed)
      return {{task.estimate, run_times::untested_estimate}, Basis::estimate};
    constexpr double near_enough = 0.15;
    const run_times::Bias bias = learned.predict();
    const bool literal = std::abs(bias.mean) < near_enough;
    return {{task.estimate, bias, literal}, literal ? Basis::estimate : Basis::other_tasks};
  }
  if (task.execution.time_limit && !task.division)
    return {{*task.execution.time_limit, under_limit}, Basis::time_limit};
  const JobSummary& summary = jobs_.at(job.id());
  if (summary.learned == 0) return {{task.estimate, run_times::no_estimate}, Basis::default_guess};
  const Seconds usual{std::exp(summary.log_times / summary.learned)};
  // A last step beside a hundred known ones hardly matters. A main step after a short first one does.
  int copies = 0;
  for (const SimilarTasks::Entry& entry : group.tasks)
    copies += entry.job == &job ? model::copy_count(*entry.task) : 0;
  if (copies * 10 > job.task_count()) return {{usual, run_times::no_estimate}, Basis::default_guess};
  return {{usual, beside_others}, Basis::other_tasks};
}

/// Starts from the user's latest commands that are not in the queue.
run_times::EstimateBias& Estimates::bias_of(const std::string& user) {
  constexpr std::size_t most_families = 8;
  const auto [entry, added] = biases_.try_emplace(user);
  if (!added) return entry->second;
  for (const std::string_view family : learner_.recent_families(user, most_families)) {
    const auto is_queued = [&](const SimilarTasks& group) {
      return std::ranges::count(group.families, family) > 0;
    };
    if (std::ranges::any_of(groups_, is_queued)) continue;
    double took = 0;
    double guessed = 0;
    int count = 0;
    for (const run_times::EarlierRun& earlier : learner_.earlier_runs(family, 4 * recent_runs)) {
      if (!earlier.run->work.guess) continue;
      took += earlier.seconds;
      guessed += std::max(*earlier.run->work.guess, run_times::shortest_run).count();
      ++count;
    }
    if (count > 0) entry->second.observe({std::log(took / guessed), 0.02 / count});
  }
  return entry->second;
}

void Estimates::set_planned(Known& known) const {
  const model::Task& task = *known.entry->task;
  Seconds sum{0};
  for (int i = 0; i < known.members; ++i) {
    const run_times::Cohort::Prediction& prediction = known.cohort->prediction(known.first + i);
    Seconds time = prediction.mean;
    if (cautious_ && prediction.from_runs) {
      const Seconds longest = known.cohort->estimate(known.first + i).cautious;
      time = std::max(time, std::min(longest, task.execution.time_limit.value_or(longest)));
    }
    // A limit is in real time on any node, so it bounds only what stands in for an estimate.
    if (!prediction.from_runs && known.fallback == model::Basis::time_limit)
      time = task.execution.time_limit.value_or(time);
    constexpr Seconds longest_estimate = std::chrono::years{100};
    known.planned.push_back(std::min(time, longest_estimate));
    sum += known.planned.back();
  }
  const auto [least, most] = std::ranges::minmax(known.planned);
  if (least == most) {
    known.planned.resize(1);
  } else if (known.members != known.copies) {
    known.planned = {sum / known.members};
  }
}

const Estimates::Known* Estimates::find(queue::JobId job, std::string_view copy) const {
  const auto summary = jobs_.find(job);
  const model::Task* task = summary == jobs_.end() ? nullptr : summary->second.job->task(copy);
  if (task == nullptr) return nullptr;
  const Known& known = summary->second.tasks[task - summary->second.job->job().tasks.data()];
  return known.cohort != nullptr ? &known : nullptr;
}

void Estimates::revise(const queue::QueuedJob& job, model::Job& planned) const {
  for (model::Task& task : planned.tasks) {
    const Known* const found = find(job.id(), task.name);
    if (found == nullptr) continue;
    const Known& known = *found;
    task.estimate = std::accumulate(known.planned.begin(), known.planned.end(), Seconds{0}) /
                    static_cast<double>(known.planned.size());
    if (known.planned.size() > 1) task.copy_estimates = known.planned;
    task.memory = std::max(task.memory, known.memory);
    task.cpu_share = known.cpu_share.value_or(1);
    // The spreads that matter are those of the copies that have yet to end.
    int count = 0;
    for (int i = 0; i < known.members; ++i) {
      if (known.cohort->members()[known.first + i].has_ended) continue;
      const run_times::Cohort::Prediction& prediction = known.cohort->prediction(known.first + i);
      task.own_spread += (prediction.own_spread - task.own_spread) / ++count;
      task.shared_spread += (prediction.shared_spread - task.shared_spread) / count;
    }
  }
}

void Estimates::revise_ends(queue::QueuedJob& job) const {
  const auto summary = jobs_.find(job.id());
  if (summary == jobs_.end()) return;
  for (const Known& known : summary->second.tasks) {
    for (const auto& [copy, progress] : known.running) {
      const Timestamp end = known.end_of(progress, known.cohort->estimate(progress.member).expected);
      job.set_expected_end(model::copy_name(*known.entry->task, copy), end);
    }
  }
}

Seconds time_left(const run_times::Learner& learner, const model::Job& job, const model::Task& task, int copy,
                  double speed, Seconds elapsed) {
  if (task.division) return Seconds{0};
  run_times::Work work = TaskWork(job, task).run_of(copy, task.cores, elapsed).value().work;
  work.elapsed = elapsed * speed;
  const run_times::Estimate estimate = learner.estimate(work);
  if (estimate.runs == 0) return Seconds{0};
  const Seconds whole = estimate.expected / speed;
  return std::max(Seconds{0}, std::min(whole, task.execution.time_limit.value_or(whole)) - elapsed);
}

}  // namespace blomers::prediction
