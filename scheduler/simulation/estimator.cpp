#include "scheduler/simulation/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace blomers::simulation {
namespace {

runtimes::Work work_of(const model::Job& job, const model::Task& task, Seconds elapsed = {}) {
  return {.user = job.user,
          .command = task.command,
          .cores = task.cores,
          .guess = task.estimate,
          .limit = task.execution.time_limit,
          .elapsed = elapsed};
}

}  // namespace

void Estimator::learn(const queue::QueuedJob& job, const std::string& copy, Seconds took) {
  if (run_times_ != RunTimes::learned) return;
  learner_.learn({.work = work_of(job.job(), *job.task(copy)), .took = took});
  estimates_.erase(job.job().user);
}

void Estimator::revise(const queue::QueuedJob& job, model::Job& planned) {
  if (run_times_ == RunTimes::stated || std::ssize(job.runs()) == job.task_count()) return;
  if (run_times_ == RunTimes::exact) {
    for (std::size_t task = 0; task < planned.tasks.size(); ++task)
      planned.tasks[task].copy_estimates = scenario_.submissions[job.id()].lengths[task];
    return;
  }
  std::vector<Seconds>& estimates = estimates_[planned.user][job.id()];
  for (std::size_t task = 0; task < planned.tasks.size(); ++task) {
    if (task == estimates.size())
      estimates.push_back(learner_.estimate(work_of(planned, planned.tasks[task])).expected);
    planned.tasks[task].estimate = estimates[task];
  }
}

Seconds Estimator::extend(const queue::QueuedJob& job, const std::string& copy, Seconds elapsed) const {
  runtimes::Work work = work_of(job.job(), *job.task(copy), elapsed);
  if (run_times_ == RunTimes::exact) work.guess = true_length(scenario_.submissions[job.id()], copy);
  return learner_.estimate(work).expected;
}

Seconds true_length(const Submission& submission, std::string_view copy) {
  const std::string_view base = model::base_name(copy);
  const auto task = std::ranges::find(submission.job.tasks, base, &model::Task::name);
  const std::string_view index =
      base == copy ? "0" : copy.substr(base.size() + 1, copy.size() - base.size() - 2);
  return submission.lengths.at(task - submission.job.tasks.begin())
      .at(parse_number<std::size_t>(index).value_or(0));
}

}  // namespace blomers::simulation
