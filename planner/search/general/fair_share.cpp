#include "planner/search/general/fair_share.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace blomers::planner {
namespace {

/// A user with no share is served last, but is served.
double share_of(const model::Problem::User& user) {
  return std::max(user.share, 1e-6);
}

/// For each user, whether another one waits for some of the same nodes, or for the pool's resources too.
std::vector<char> users_with_rivals(const Instance& instance) {
  const model::Problem& problem = instance.problem();
  std::vector<char> has_rival(problem.users.size());
  if (has_rival.size() < 2) return has_rival;
  std::vector<Index> claimants(problem.nodes.size() + 1, none);
  std::set<std::pair<Index, const Index*>> seen;  // many tasks share one list of hosts
  for (const Index task : instance.precedence().order()) {
    const Index user = problem.jobs[problem.tasks[task].job].user;
    const auto claim = [&](Index& claimant) {
      if (claimant == none) claimant = user;
      if (claimant != user) has_rival[claimant] = has_rival[user] = 1;
    };
    if (instance.pool_resources().asks(problem.tasks[task].shape)) claim(claimants.back());
    if (!seen.emplace(user, instance.hosts(task).data()).second) continue;
    for (const Index node : instance.hosts(task)) claim(claimants[node]);
  }
  return has_rival;
}

}  // namespace

double work_of(const Instance& instance, Index task) {
  const model::Problem::Task& entry = instance.problem().tasks[task];
  const Time time = entry.durations == none ? entry.estimate : instance.mean_duration(task);
  return time * instance.least_cores(task) * instance.problem().shape_of(task).node_count;
}

FairShare::FairShare(const Instance& instance)
    : problem_(instance.problem()), work_(problem_.jobs.size()), jobs_by_user_(problem_.users.size()) {
  for (const Index task : instance.precedence().order())
    work_[problem_.tasks[task].job] += work_of(instance, task);
  for (const auto& [task, nodes, start, end, cores] : problem_.running) {
    for (const Index node : nodes) {
      work_[problem_.tasks[task].job] += std::max(end, 0.0) * cores * problem_.nodes[node].speed;
    }
  }
  const std::vector<char> has_rival = users_with_rivals(instance);
  for (Index job = 0; job < std::ssize(problem_.jobs) && !problem_.users.empty(); ++job) {
    const Index user = problem_.jobs[job].user;
    if (work_[job] > 0 && has_rival[user] != 0) jobs_by_user_[user].push_back(job);
  }
  std::erase_if(jobs_by_user_, [](const std::vector<Index>& jobs) { return jobs.empty(); });
  for (Index node = 0; node < instance.node_count(); ++node)
    power_ += instance.cores(node) * problem_.nodes[node].speed;
  if (!contested()) return;

  for (const std::vector<Index>& jobs : jobs_by_user_) {
    double all = 0;
    for (const Index job : jobs) all += work_[job];
    const double slope = share_of(problem_.users[problem_.jobs[jobs[0]].user]) / power_;
    knots_.push_back({virtual_time(jobs[0], 0), 0, slope});
    knots_.push_back({virtual_time(jobs[0], all), 0, -slope});
  }
  std::ranges::stable_sort(knots_, {}, &Knot::virtual_time);
  for (std::size_t i = 1; i < knots_.size(); ++i) {
    const Knot& before = knots_[i - 1];
    knots_[i].time = before.time + before.slope * (knots_[i].virtual_time - before.virtual_time);
    knots_[i].slope += before.slope;
  }
}

double FairShare::virtual_time(Index job, double work) const {
  if (!contested()) return 0;
  const model::Problem::User& user = problem_.users[problem_.jobs[job].user];
  return (user.usage + work) / share_of(user);
}

Time FairShare::time_of(double virtual_time) const {
  const Knot& knot = *std::prev(std::ranges::upper_bound(knots_, virtual_time, {}, &Knot::virtual_time));
  return knot.time + knot.slope * (virtual_time - knot.virtual_time);
}

Time FairShare::delay(std::span<const Time> job_ends) const {
  if (!contested()) return 0;
  Time sum = 0;
  for (std::vector<Index> jobs : jobs_by_user_) {
    std::ranges::stable_sort(jobs, {}, [&](Index job) { return job_ends[job]; });
    double done = 0;
    for (const Index job : jobs) {
      done += work_[job];
      const Time fair_end = std::max(problem_.jobs[job].release, 0.0) + time_of(virtual_time(job, done));
      sum += std::max(job_ends[job] - fair_end, 0.0) / static_cast<double>(jobs.size());
    }
  }
  return sum / static_cast<double>(jobs_by_user_.size());
}

}  // namespace blomers::planner
