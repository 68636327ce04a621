#include "planner/search/general/slowdown.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

/// Shorter jobs count as this long, as in the bounded slowdown of the literature.
constexpr model::Time least_length = 10;

/// A wait this long costs as much as a wait of the job's own length.
constexpr model::Time tolerable_wait = 8 * 3600;

double starvation_cost(model::Time wait) {
  const double ratio = wait / tolerable_wait;
  return (ratio * ratio) * (ratio * ratio);
}

}  // namespace

Slowdown::Slowdown(const model::Problem& problem, std::span<const model::Time> soonest_ends) {
  for (std::size_t index = 0; index < problem.jobs.size(); ++index) {
    const model::Problem::Job& job = problem.jobs[index];
    const double share = problem.users.empty() ? 1 : std::max(problem.users[job.user].share, 1e-6);
    const model::Time length = std::max(soonest_ends[index] - std::max(job.release, 0.0), least_length);
    jobs_.push_back({soonest_ends[index], length, job.age, share});
    total_urgency_ += urgency(static_cast<model::Index>(index));
  }
}

double Slowdown::Terms::cost(model::Time delay) const {
  return share * (delay / length + (starvation_cost(age + delay) - starvation_cost(age)));
}

model::Time Slowdown::delay(std::span<const model::Time> job_ends) const {
  double sum = 0;
  for (std::size_t job = 0; job < jobs_.size(); ++job)
    sum += jobs_[job].cost(std::max(job_ends[job] - jobs_[job].soonest_end, 0.0));
  return jobs_.empty() ? 0 : sum / total_urgency_;
}

}  // namespace blomers::planner
