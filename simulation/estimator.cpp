#include "simulation/estimator.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace blomers::simulation {

void Estimator::learn(const queue::QueuedJob& job, const std::string& copy, Seconds took) {
  if (run_times_ != RunTimes::learned) return;
  const model::Task& task = *job.task(copy);
  const prediction::TaskWork work(job.job(), task);
  if (const auto lesson = work.run_of(model::copy_named(task, copy).value(), task.cores, took))
    learner_.learn(*lesson);
  estimates_.erase(job.job().user);
}

void Estimator::begin_plan(queue::Queue& queue, Timestamp now, prediction::Estimates::NodeFinder nodes) {
  if (run_times_ != RunTimes::learned) return;
  std::vector<const queue::QueuedJob*> jobs;
  for (const auto& [id, job] : queue.jobs()) jobs.push_back(&job);
  of_queue_.emplace(learner_, jobs, now, std::move(nodes), policy_);
  for (const queue::QueuedJob* job : jobs) of_queue_->revise_ends(*queue.find(job->id()));
}

void Estimator::revise(const queue::QueuedJob& job, model::Job& planned) {
  if (of_queue_) return of_queue_->revise(job, planned);
  if (run_times_ == RunTimes::stated || job.waiting() == 0) return;
  if (run_times_ == RunTimes::exact) {
    for (std::size_t task = 0; task < planned.tasks.size(); ++task)
      planned.tasks[task].copy_estimates = scenario_.submissions[job.id()].lengths[task];
    return;
  }
  std::vector<Predicted>& estimates = estimates_[planned.user][job.id()];
  if (estimates.empty()) {
    prediction::Estimates(learner_, std::array{&job}, {}, {}, policy_).revise(job, planned);
    for (const model::Task& task : planned.tasks)
      estimates.push_back({task.estimate, task.own_spread, task.shared_spread});
  }
  for (std::size_t task = 0; task < planned.tasks.size(); ++task) {
    planned.tasks[task].estimate = estimates[task].estimate;
    planned.tasks[task].own_spread = estimates[task].own_spread;
    planned.tasks[task].shared_spread = estimates[task].shared_spread;
  }
}

Seconds Estimator::time_left(const queue::QueuedJob& job, const std::string& copy, double speed,
                             Seconds elapsed) const {
  const model::Task& task = *job.task(copy);
  return prediction::time_left(learner_, job.job(), task, model::copy_named(task, copy).value(), speed,
                               elapsed);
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
