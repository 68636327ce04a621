#include "scheduler/prediction/run_time_learning.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "scheduler/prediction/capacity/estimates.hpp"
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
  return run;
}

/// Others' load stretched only the part of the time in which the task wanted a processor.
Seconds undisturbed_time(const orders::Status& status, int cores, const nodes::LiveNode* node) {
  const double factor = node != nullptr && node->capacity ? node->capacity->speed_factor() : 1;
  const Seconds all_slowed = *status.real * factor;
  if (!status.cpu) return all_slowed;
  return std::max(all_slowed, *status.real - *status.cpu / cores * (1 / factor - 1));
}

}  // namespace

RunTimeLearning::RunTimeLearning(db::Database& database, GroupCommit& commits, nodes::LivePool& pool,
                                 TaskExecution& execution)
    : store_(database), commits_(commits), pool_(pool) {
  execution.observe_successes(std::bind_front(&RunTimeLearning::learn, this));
}

void RunTimeLearning::configure(const PredictionSettings& settings) {
  if (std::exchange(learning_, settings.run_times) == settings.run_times) return;
  run_times::Learner learner;
  if (learning_) {
    for (const std::string& text : store_.runs()) learner.restore(stored_run(text));
    for (const db::StoredSpeed& speed : store_.speeds())
      learner.restore(speed.node, {speed.logarithm, speed.evidence});
  }
  pool_.set_learner(std::move(learner));
}

void RunTimeLearning::learn(const queue::QueuedJob& job, const Attempt& attempt,
                            const orders::Status& status) {
  if (!learning_ || !status.real) return;
  const std::string& node = attempt.nodes.front();
  const Seconds took =
      std::min(undisturbed_time(status, attempt.cores, pool_.registry().find(node)), longest_run);
  std::optional<run_times::Run> run =
      prediction::observed_run(job.job(), *job.task(attempt.task), attempt.task, attempt.cores, took);
  if (!run) return;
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
    const auto& speeds = pool_.learner().speeds();
    if (const auto speed = speeds.find(run.node); speed != speeds.end())
      store_.save_speed({run.node, speed->second.logarithm, speed->second.evidence});
  }});
}

}  // namespace blomers::service
