// Times the planner on large pools, beside HEFT, and the placing of a job in an existing plan.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/workload/staged_jobs.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"

namespace blomers::bench {
namespace {

struct Case {
  Workload workload;
  Seconds limit;
  bool lists_durations = false;
};

Instant now() {
  return system_clock().monotonic();
}

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

/// The median of five jobs, each added to the plan that the last one left.
Seconds time_to_add_a_job(model::Problem problem, model::Plan plan) {
  Random random(1);
  std::vector<Seconds> times;
  while (times.size() < 5) {
    add_staged_job(problem, true, random);
    const Instant start = now();
    plan = planner::plan(problem, {.stop = [] { return 1.0; }, .earlier = &plan});
    times.push_back(now() - start);
    verifier::require_valid(problem, plan);
  }
  std::ranges::sort(times);
  return times[2];
}

/// As the service does for tasks that partly wait, on nodes whose owners slow them unequally.
void list_durations(model::Problem& problem) {
  std::map<std::pair<model::Index, model::Time>, model::Index> rows;
  for (model::Index task = 0; task < std::ssize(problem.tasks); ++task) {
    model::Problem::Task& entry = problem.tasks[task];
    entry.estimate = 60 * std::ceil(entry.estimate / 60);
    const auto [row, added] = rows.try_emplace({problem.shape_of(task).node_set, entry.estimate},
                                               static_cast<model::Index>(problem.durations.size()));
    entry.durations = row->second;
    if (!added) continue;
    for (const model::Index node : problem.node_set_of(task).nodes)
      problem.durations.push_back(entry.estimate * (0.5 + 0.5 / problem.nodes[node].speed));
  }
}

void measure(const Case& test) {
  model::Problem problem = staged_jobs(test.workload);
  if (test.lists_durations) list_durations(problem);
  const Instant start = now();
  Seconds first{0};
  const auto note_first = [&](const model::Plan&) { first = first.count() == 0 ? now() - start : first; };
  const model::Plan plan = planner::plan(
      problem,
      {.threads = 2, .stop = planner::stop_at(system_clock(), start + test.limit), .progress = note_first});
  const Seconds taken = now() - start;
  const long memory = peak_mebibytes();
  verifier::require_valid(problem, plan);
  const model::Plan heft = planner::plan(
      problem,
      {.algorithm = model::Algorithm::heft, .stop = planner::stop_at(system_clock(), now() + test.limit)});
  fmt::print("| {}{} | {} | {:.0f} s | {:.2f} s | {:.2f} s | {:.1f}% | {:.3f} | {} MiB | {:.0f} ms |\n",
             test.workload.tasks, test.lists_durations ? ", with a run time for each node" : "",
             test.workload.nodes, test.limit.count(), first.count(), taken.count(),
             100 * (plan.makespan / plan.lower_bound - 1), plan.makespan / heft.makespan, memory,
             1000 * time_to_add_a_job(problem, plan).count());
}

}  // namespace
}  // namespace blomers::bench

int main() {
  using blomers::Seconds;
  using blomers::bench::Case;
  fmt::print(
      "| tasks | nodes | limit | first plan | last plan | over the bound | of HEFT in that limit | peak "
      "memory "
      "| one more job |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
  // Peak memory only rises, so the small cases come first.
  for (const Case& test : {Case{{10'000, 1'000}, Seconds{1}}, Case{{10'000, 100}, Seconds{1}},
                           Case{{10'000, 500}, Seconds{1}, true}, Case{{100'000, 10'000}, Seconds{15}},
                           Case{{100'000, 1'000}, Seconds{1}}, Case{{100'000, 12}, Seconds{3}}}) {
    blomers::bench::measure(test);
  }
}
