#include "simulation/scenario_options.hpp"

#include <algorithm>

#include "simulation/workloads/workloads.hpp"

namespace blomers::simulation {
namespace {

constexpr Timestamp a_monday = from_unix_seconds(1'799'020'800);

/// A job that ran past its request is cut there, as its batch system meant to.
std::vector<Submission> submissions_of(const swf::Log& log) {
  std::vector<Submission> submissions;
  constexpr Seconds unstated{3600};
  for (const swf::Job& job : log.jobs) {
    const Seconds length = std::max(std::min(job.run, job.requested.value_or(job.run)), Seconds{1});
    model::Task task{.name = "run",
                     .estimate = std::max(job.requested.value_or(unstated), Seconds{1}),
                     .cores = job.processors,
                     .max_cores = job.processors,
                     .command = program_name(std::max<std::int64_t>(job.program, 0))};
    if (job.requested) task.execution.time_limit = task.estimate;
    submissions.push_back({job.submit,
                           {.name = std::to_string(submissions.size() + 1),
                            .user = std::to_string(job.user),
                            .tasks = {std::move(task)}},
                           {{length}}});
  }
  return submissions;
}

}  // namespace

Scenario make_scenario(const ScenarioOptions& setting, std::uint64_t seed) {
  Random random(seed);
  Random for_machines = random.fork();
  Random for_jobs = random.fork();
  Random for_load = random.fork();
  Random for_failures = random.fork();
  Scenario scenario{.origin = a_monday, .ceiling = setting.ceiling};
  switch (setting.workload) {
    case Workload::batch:
      // Any hour from Monday to Thursday, so that the work meets a working day.
      scenario.origin += std::chrono::hours{setting.start_hour.value_or(random.below(4 * 24))};
      if (setting.pool.empty()) scenario.machines = mixed_machines(setting.machines, for_machines);
      for (const model::Node& node : setting.pool) scenario.machines.push_back({node});
      scenario.submissions = staged_batch(setting.tasks, for_jobs);
      break;
    case Workload::stream:
      scenario.machines = {parallel_computer(setting.machines)};
      scenario.submissions = job_stream(setting.tasks, setting.machines, setting.demand, for_jobs);
      break;
    case Workload::log:
      scenario.machines = {parallel_computer(setting.log.processors)};
      scenario.submissions = submissions_of(setting.log);
      break;
  }
  if (setting.outside == OutsideLoad::office) add_office_load(scenario, for_load);
  if (setting.outside == OutsideLoad::recorded) add_recorded_load(scenario, setting.traces, for_load);
  add_failures(scenario, setting.failures, for_failures);
  return scenario;
}

PlanningOptions default_planning(Workload workload) {
  if (workload == Workload::batch) return {.cycle = Seconds{900}, .effort = 100};
  return {.policy = model::Policy::least_slowdown};
}

}  // namespace blomers::simulation
