#include "scheduler/prediction/speed_learning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "scheduler/prediction/estimates/similar_tasks.hpp"

namespace blomers::service {
namespace {

std::uint64_t hash_of(const std::string& text) {
  return std::hash<std::string>{}(text);
}

/// The parameter of a sweep that has the most values. Null if there is no sweep.
const model::Parameter* main_parameter(const model::Task& task) {
  const auto values = [](const model::Parameter& parameter) { return parameter.values.size(); };
  return task.sweep.empty() ? nullptr : &*std::ranges::max_element(task.sweep, {}, values);
}

/// The size of the input; or else the number that is swept, which tells less; or else the user's guess.
double hint_in(const run_times::Work& work, const model::Parameter* swept) {
  const auto logarithm = [&](std::string_view name) -> std::optional<double> {
    const auto found = work.parameters.find(name);
    const double number =
        found != work.parameters.end() ? parse_number<double>(found->second).value_or(0) : 0;
    return number > 0 ? std::optional(std::log(number)) : std::nullopt;
  };
  if (const std::optional<double> size = logarithm(run_times::input_parameter)) return *size;
  if (swept != nullptr) return logarithm(swept->name).value_or(0) / 2;
  return work.guess ? std::log(std::max(*work.guess, run_times::shortest_run).count()) : 0;
}

/// The copies of a sweep are compared only where they agree in all but its main parameter.
std::string other_values(const run_times::Work& work, const model::Task& task,
                         const model::Parameter* swept) {
  std::string values;
  for (const model::Parameter& parameter : task.sweep) {
    const auto found = work.parameters.find(parameter.name);
    if (found != work.parameters.end() && &parameter != swept && !parameter.zipped)
      values.append(found->second) += '\n';
  }
  return values;
}

/// Nodes that hardly differ get the same speed, so that noise moves no task.
double in_steps(double logarithm) {
  constexpr double step = 0.04;
  return std::round(logarithm / step) * step;
}

}  // namespace

SpeedLearning::SpeedLearning(wire::Executor& executor, db::Database& database, GroupCommit& commits,
                             nodes::LivePool& pool, const PersistentQueue& jobs, TaskExecution& execution)
    : clock_(executor),
      store_(database),
      commits_(commits),
      pool_(pool),
      jobs_(jobs),
      attempts_(execution.attempts()),
      fit_timer_(executor.make_timer([this] { fit(); })) {
  execution.observe_successes(std::bind_front(&SpeedLearning::learn, this));
}

void SpeedLearning::configure(const PredictionSettings& settings) {
  if (settings.run_times == is_on()) return;
  model_.reset();
  fit_timer_->cancel();
  if (!settings.run_times) return;
  model_.emplace();
  for (const auto& [node, speed] : pool_.learner().speeds()) model_->set_prior(node, speed);
}

bool SpeedLearning::is_known(const std::string& node) const {
  const auto learned = pool_.learner().speeds().find(node);
  return pool_.stated_speed(node) ||
         (learned != pool_.learner().speeds().end() && learned->second.evidence > 0);
}

void SpeedLearning::suggest(const std::string& node, double speed) {
  if (!model_) return;
  model_->set_prior(node, {std::log(speed)});
  fit_soon();
}

void SpeedLearning::learn(const queue::QueuedJob& job, const Attempt& attempt, const orders::Status& status) {
  if (!model_ || !has_speeds_to_learn()) return;
  const std::optional<Observation> ended = observe(job, attempt, status);
  if (!ended) return;
  model_->add(*ended);
  last_end_ = clock_.monotonic();
  fit_soon();
}

bool SpeedLearning::has_speeds_to_learn() const {
  const std::vector<model::Node>& nodes = jobs_.timetable().schedule()->pool.nodes;
  return nodes.size() > 1 && std::ranges::any_of(nodes, [this](const model::Node& node) {
           return !pool_.stated_speed(node.name);
         });
}

/// A run on several nodes tells of none of them.
std::optional<SpeedLearning::Observation> SpeedLearning::observe(const queue::QueuedJob& job,
                                                                 const Attempt& attempt,
                                                                 const orders::Status& status) {
  constexpr Seconds longest_believed = std::chrono::years{1};  // a dispatcher may report any time
  const model::Task* task = job.task(attempt.task);
  if (task == nullptr || !status.real || attempt.nodes.size() > 1) return std::nullopt;
  const std::string& name = attempt.nodes.front();
  const nodes::LiveNode* node = pool_.registry().find(name);
  const Seconds took =
      prediction::undisturbed(std::min(*status.real, longest_believed),
                              status.cpu ? std::optional(*status.cpu / attempt.cores) : std::nullopt,
                              node != nullptr && node->capacity ? node->capacity->speed_factor() : 1)
          .time;
  const std::optional<run_times::Run> run =
      prediction::TaskWork(job.job(), *task)
          .run_of(model::copy_named(*task, attempt.task).value_or(0), attempt.cores, took);
  if (!run) return std::nullopt;
  std::string item = run->work.command + '\n' + run->work.item;
  for (const auto& [key, value] : run->work.parameters) item.append("\n").append(value);
  const std::optional<double> stated = pool_.stated_speed(name);
  const model::Parameter* swept = main_parameter(*task);
  return Observation{stated ? "" : name,
                     family_of(job, *task) + hash_of(other_values(run->work, *task, swept)), hash_of(item),
                     hint_in(run->work, swept), run->took * stated.value_or(1)};
}

std::uint64_t SpeedLearning::family_of(const queue::QueuedJob& job, const model::Task& task) {
  // Grouping more would hold up the event loop.
  constexpr std::size_t most_grouped = 2000;
  // Another number in a command may be other work, so the family is narrower than that of run times.
  const auto hash = [&job](const model::Task& first, const prediction::TaskWork& work) {
    return hash_of(fmt::format("{}\n{}\n{}\n{}\n{}", job.job().user, job.job().directory, work.command(),
                               first.name, first.cores));
  };
  const std::vector<model::Task>& tasks = job.job().tasks;
  if (tasks.size() == 1 || tasks.size() > most_grouped) return hash(task, {job.job(), task});
  Families& families = families_[job.id()];
  if (families.by_task.empty() || families.revision != job.revision()) {
    families = {job.revision(), std::vector<std::uint64_t>(tasks.size())};
    const queue::QueuedJob* const only = &job;
    for (const prediction::SimilarTasks& group : prediction::group_similar({&only, 1})) {
      const model::Task& first = *group.tasks.front().task;
      const std::uint64_t family = hash(first, group.tasks.front().work);
      for (const auto& entry : group.tasks) families.by_task[entry.task - tasks.data()] = family;
    }
  }
  return families.by_task[&task - tasks.data()];
}

std::vector<SpeedLearning::Observation> SpeedLearning::observe_running_tasks() {
  constexpr std::size_t most = run_times::SpeedModel::most_observations / 2;
  std::vector<Observation> running;
  for (const auto& [id, attempt] : attempts_.all()) {
    const queue::QueuedJob* job = jobs_.queue().find(attempt.job);
    // Nothing may be known of a task whose dispatcher is away. Slurm may hold one in its queue.
    const bool is_followed = attempt.holder != 0 || attempt.presence == Presence::running;
    const bool has_started = attempt.started || !attempt.claimant.ends_with(" slurm");
    if (job == nullptr || !is_followed || !has_started || attempt.is_waiting() || attempt.latest.frozen ||
        attempt.presence == Presence::gone || !attempt.stop_reason.empty())
      continue;
    orders::Status status = attempt.latest;
    const Seconds age = clock_.monotonic() - attempt.opened - status.paused;
    // The last report may be a second old.
    status.real = std::min(age, status.real.value_or(Seconds{0}) + Seconds{1});
    if (const std::optional<Observation> seen = observe(*job, attempt, status)) running.push_back(*seen);
    if (running.size() == most) break;
  }
  return running;
}

void SpeedLearning::fit_soon() {
  fit_timer_->start(std::max(next_fit_ - clock_.monotonic(), Seconds{0}));
}

void SpeedLearning::fit() {
  constexpr Seconds rest_for_each_observation{0.001};
  constexpr double notable_change = 0.1;
  std::erase_if(families_, [this](const auto& entry) { return jobs_.queue().find(entry.first) == nullptr; });
  const std::vector<Observation> running = observe_running_tasks();
  run_times::SpeedModel::Speeds changed;
  bool is_notable = false;
  for (auto [node, speed] : model_.value().fit(running)) {
    speed.logarithm = in_steps(speed.logarithm);
    const auto known = pool_.learner().speeds().find(node);
    const run_times::NodeSpeed before =
        known != pool_.learner().speeds().end() ? known->second : run_times::NodeSpeed{};
    if (speed.logarithm == before.logarithm && speed.evidence <= 2 * before.evidence) continue;
    is_notable |= std::abs(speed.logarithm - before.logarithm) > notable_change;
    changed.emplace(node, speed);
    pool_.set_speed(node, speed);
  }
  if (!changed.empty()) {
    commits_.commit({.write = [this, changed] {
      for (const auto& [node, speed] : changed) store_.save_speed({node, speed.logarithm, speed.evidence});
    }});
  }
  if (is_notable) pool_.replan();

  const Instant now = clock_.monotonic();
  const Seconds rest = rest_for_each_observation * static_cast<double>(model_->size() + running.size());
  next_fit_ = now + rest;
  // A task that goes on is news too, but less and less.
  if (!running.empty()) fit_timer_->start(std::max({rest, Seconds{0.5}, (now - last_end_) / 4}));
}

}  // namespace blomers::service
