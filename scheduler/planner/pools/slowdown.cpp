#include "scheduler/planner/pools/slowdown.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

/// Shorter jobs count as this long, as in the bounded slowdown of the literature.
constexpr model::Time least_length = 10;

/// A wait this long costs as much as a wait of the job's own length.
constexpr model::Time tolerable_wait = 4 * 3600;

}  // namespace

Slowdown::Slowdown(const model::Problem& problem, std::span<const model::Time> soonest_ends) {
  for (std::size_t index = 0; index < problem.jobs.size(); ++index) {
    const model::Problem::Job& job = problem.jobs[index];
    const double share = problem.users.empty() ? 1 : std::max(problem.users[job.user].share, 1e-6);
    const model::Time length = std::max(soonest_ends[index] - std::max(job.release, 0.0), least_length);
    const double square = share / (tolerable_wait * tolerable_wait);
    jobs_.push_back({soonest_ends[index], share / length + 2 * square * job.age, square});
    total_urgency_ += jobs_.back().linear;
  }
}

model::Time Slowdown::delay(std::span<const model::Time> job_ends) const {
  double sum = 0;
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    const model::Time delay = std::max(job_ends[job] - jobs_[job].soonest_end, 0.0);
    sum += delay * (jobs_[job].linear + jobs_[job].square * delay);
  }
  return jobs_.empty() ? 0 : sum / total_urgency_;
}

}  // namespace blomers::planner
