#include "tests/planner/searches/problems.hpp"

#include <algorithm>

namespace blomers::test {
namespace {

using model::Index;

class Enumeration {
 public:
  explicit Enumeration(const model::Problem& problem)
      : problem_(problem), ends_(problem.tasks.size(), model::never), free_at_(problem.nodes.size(), 0) {}

  /// Every plan without needless waiting is met with its tasks in order of start.
  double best(std::size_t placed = 0, double last_start = 0, double makespan = 0) {
    if (placed == ends_.size()) best_ = makespan;
    for (Index task = 0; task < std::ssize(ends_); ++task) {
      if (ends_[task] != model::never) continue;
      double ready = problem_.jobs[task].release;
      for (const Index gate : problem_.tasks[task].after)
        ready = std::max(ready, ends_[problem_.gates[gate].tasks[0]]);
      for (const Index node : problem_.node_set_of(task).nodes) {
        // A task of no length needs no free node.
        const double duration = problem_.duration(task, node);
        const double start = duration > 0 ? std::max(ready, free_at_[node]) : ready;
        const double end = start + duration;
        if (start < last_start || std::max(end, makespan) >= best_) continue;
        ends_[task] = end;
        const double was_free_at = std::exchange(free_at_[node], std::max(end, free_at_[node]));
        best(placed + 1, start, std::max(end, makespan));
        free_at_[node] = was_free_at;
        ends_[task] = model::never;
      }
    }
    return best_;
  }

 private:
  const model::Problem& problem_;
  std::vector<double> ends_;
  std::vector<double> free_at_;
  double best_ = model::never;
};

}  // namespace

model::Problem nodes_with_cores(const std::vector<double>& cores) {
  model::Problem problem;
  for (const double count : cores) problem.nodes.push_back({.capacity = {{0, {count}}}});
  return problem;
}

Index add_task(model::Problem& problem, const Times& times, const std::vector<Index>& after, double cores,
               double release) {
  const auto number = static_cast<Index>(problem.tasks.size());
  problem.jobs.push_back({.release = release});
  problem.shapes.push_back({.node_set = number, .demand = {cores}});
  problem.tasks.push_back({.job = number,
                           .shape = number,
                           .durations = static_cast<Index>(problem.durations.size()),
                           .after = after});
  problem.gates.push_back({.tasks = {number}});
  problem.node_sets.emplace_back();
  for (Index node = 0; node < std::ssize(times); ++node) {
    if (times[node] < 0) continue;
    problem.node_sets.back().nodes.push_back(node);
    problem.durations.push_back(times[node]);
  }
  return number;
}

model::Problem matrix(const std::vector<Times>& rows) {
  model::Problem problem = nodes_with_cores(std::vector<double>(rows[0].size(), 1));
  for (const Times& times : rows) add_task(problem, times);
  return problem;
}

model::Problem random_machines(Random& random, int tasks, int machines, bool constrained) {
  model::Problem problem = nodes_with_cores(std::vector<double>(machines, 1));
  const double grain = random.chance(0.5) ? 1 : 0.37;
  const double barred = random.unit();
  const bool chains = random.chance(0.5);
  for (Index task = 0; task < tasks; ++task) {
    Times times;
    for (int m = 0; m < machines; ++m)
      times.push_back(random.chance(barred) ? -1 : grain * random.between(0, 20));
    times[random.below(machines)] = grain * random.between(1, 20);
    std::vector<Index> after;
    for (Index earlier = 0; constrained && earlier < task; ++earlier) {
      if (chains ? earlier == task - 1 && task % 3 != 0 : random.chance(2.0 / tasks))
        after.push_back(earlier);
    }
    add_task(problem, times, after, 1,
             constrained && !chains && random.chance(0.3) ? random.between(1, 20) : 0);
  }
  return problem;
}

double exhaustive_makespan(const model::Problem& problem) {
  return Enumeration(problem).best();
}

}  // namespace blomers::test
