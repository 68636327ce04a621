#include "scheduler/prediction/run_time_learning.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "scheduler/prediction/estimates/task_work.hpp"
#include "scheduler/prediction/run_times/family.hpp"

namespace blomers::service {
namespace {

/// A dispatcher may report any time.
constexpr Seconds longest_run = std::chrono::years{1};

std::string stored_form(const run_times::Run& run) {
  const run_times::Work& work = run.work;
  Json json{{"user", work.user},   {"command", work.command}, {"parameters", work.parameters},
            {"cores", work.cores}, {"node", run.node},        {"took", run.took.count()}};
  if (work.guess) json["guess"] = work.guess->count();
  if (!work.item.empty()) json["item"] = work.item;
  if (run.cpu_share) json["cpu_share"] = *run.cpu_share;
  json.update(
      {{"job", run.job}, {"asked_memory", run.asked_memory.count}, {"peak_memory", run.peak_memory.count}});
  return dump_json(json);
}

run_times::Run stored_run(const std::string& text) {
  const Json json = parse_json(text);
  run_times::Run run{
      {required_member<std::string>(json, "user"), required_member<std::string>(json, "command"),
       json.at("parameters").get<run_times::Parameters>(), required_member<int>(json, "cores")},
      required_member<std::string>(json, "node"),
      Seconds{required_member<double>(json, "took")}};
  if (const auto guess = optional_member<double>(json, "guess")) run.work.guess = Seconds{*guess};
  run.work.item = optional_member<std::string>(json, "item").value_or("");
  run.cpu_share = optional_member<double>(json, "cpu_share");
  run.job = optional_member<std::int64_t>(json, "job").value_or(0);
  run.asked_memory = {optional_member<std::int64_t>(json, "asked_memory").value_or(0)};
  run.peak_memory = {optional_member<std::int64_t>(json, "peak_memory").value_or(0)};
  return run;
}

prediction::Undisturbed without_load(const orders::Status& status, int cores, const nodes::LiveNode* node) {
  return prediction::undisturbed(*status.real, status.cpu ? std::optional(*status.cpu / cores) : std::nullopt,
                                 node != nullptr && node->capacity ? node->capacity->speed_factor() : 1);
}

}  // namespace

RunTimeLearning::RunTimeLearning(wire::Executor& executor, db::Database& database, GroupCommit& commits,
                                 nodes::LivePool& pool, const PersistentQueue& jobs, TaskExecution& execution)
    : clock_(executor),
      store_(database),
      commits_(commits),
      pool_(pool),
      speeds_(executor, database, commits, pool, jobs, execution) {
  execution.observe_successes(std::bind_front(&RunTimeLearning::learn, this));
}

void RunTimeLearning::configure(const PredictionSettings& settings) {
  if (std::exchange(learning_, settings.run_times) == settings.run_times) return;
  run_times::Learner learner;
  if (learning_) {
    for (const std::string& text : store_.runs()) learner.learn(stored_run(text));
    for (const db::StoredSpeed& speed : store_.speeds())
      learner.set_speed(speed.node, {speed.logarithm, speed.evidence});
  }
  pool_.set_learner(std::move(learner));
  speeds_.configure(settings);
}

void RunTimeLearning::learn(const queue::QueuedJob& job, const Attempt& attempt,
                            const orders::Status& status) {
  if (!learning_ || !status.real) return;
  const std::string& node = attempt.nodes.front();
  pool_.learn_overhead(job.job().user, clock_.monotonic() - attempt.opened - *status.real - status.paused);
  const auto [took, cpu_share] = without_load(status, attempt.cores, pool_.registry().find(node));
  const model::Task& task = *job.task(attempt.task);
  std::optional<run_times::Run> run = prediction::TaskWork(job.job(), task)
                                          .run_of(model::copy_named(task, attempt.task).value_or(0),
                                                  attempt.cores, std::min(took, longest_run));
  if (!run) return;
  run->cpu_share = cpu_share;
  run->peak_memory = status.memory.value_or(Bytes{});
  // A stated speed is not learned, and a run on several nodes tells of none of them.
  const std::optional<double> stated = pool_.stated_speed(node);
  if (stated || attempt.nodes.size() > 1) {
    run->took *= stated.value_or(pool_.learner().speed(node));
  } else {
    run->node = node;
  }
  pool_.learn(*run);
  commits_.commit({.write = [this, run = *std::move(run)] {
    store_.add_run(run_times::family_of(run.work), stored_form(run), run_times::Learner::runs_per_family);
  }});
}

}  // namespace blomers::service
