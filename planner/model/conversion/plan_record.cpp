#include "planner/model/conversion/plan_record.hpp"

#include <algorithm>
#include <cmath>

#include "planner/model/conversion/named_problem.hpp"

namespace blomers::model {
namespace {

double to_microseconds(Time time) {
  return std::round(time * 1e6) / 1e6;
}

/// Why the planner left a task out: something that it waits for, or else a lack of room.
class UnplacedReasons {
 public:
  UnplacedReasons(const NamedProblem& named, const Plan& plan) : named_(named) {
    for (const Problem::Gate& gate : named.problem.gates) {
      const auto found =
          std::ranges::find_if(gate.tasks, [&](Index task) { return !plan.placements[task].placed(); });
      blockers_.push_back(found == gate.tasks.end() ? none : *found);
    }
  }

  Reason reason(Index task) const {
    for (const Index gate : named_.problem.tasks[task].after) {
      if (blockers_[gate] != none) return {Reason::Kind::predecessor, named_.task_names[blockers_[gate]]};
    }
    return {Reason::Kind::no_room};
  }

 private:
  const NamedProblem& named_;
  std::vector<Index> blockers_;  ///< by gate
};

void count_in_job(const PlacedTask& placed, PlannedJob& job) {
  job.start = std::min(job.start.value_or(placed.start), placed.start);
  job.end = std::max(job.end.value_or(placed.end), placed.end);
  if (job.deadline) job.lateness = std::max(job.lateness, to_microseconds(placed.end - *job.deadline));
}

}  // namespace

bool PlanRecord::complete() const {
  return unplaced.empty() &&
         std::ranges::none_of(jobs, [](const PlannedJob& job) { return job.lateness > 0; });
}

std::size_t PlanRecord::unplaced_count() const {
  std::size_t count = 0;
  for (const PlannedJob& job : jobs) count += static_cast<std::size_t>(job.unplaced);
  return std::max(count, unplaced.size());
}

JobLabels labels_of(const PlanRecord& plan) {
  JobLabels labels;
  for (const PlannedJob& job : plan.jobs) labels.add(job.key());
  return labels;
}

void label_namesakes(PlanRecord& plan) {
  const JobLabels labels = labels_of(plan);
  for (PlannedJob& job : plan.jobs) job.name = labels.of(job.key());
  for (PlacedTask& task : plan.placements) task.job = labels.of(task.job_key());
  for (UnplacedTask& task : plan.unplaced) task.job = labels.of(task.job_key());
  for (PlannedBlock& block : plan.blocks) block.job = labels.of(block.job_key());
}

PlanRecord make_record(const NamedProblem& named, const Plan& plan, std::string_view algorithm) {
  const Problem& problem = named.problem;
  PlanRecord record = named.outline;
  record.algorithm = algorithm;
  record.makespan = to_microseconds(plan.makespan);
  record.lower_bound = std::min(record.makespan, to_microseconds(plan.lower_bound));

  std::vector<bool> started(problem.tasks.size());
  for (const Problem::Running& running : problem.running) started[running.task] = true;
  const UnplacedReasons unplaced(named, plan);
  record.placements.reserve(problem.tasks.size());
  for (Index task = 0; task < std::ssize(problem.tasks); ++task) {
    const Placement& place = plan.placements[task];
    PlannedJob& job = record.jobs[problem.tasks[task].job];
    if (!place.placed()) {
      record.unplaced.push_back({job.name, named.task_names[task], {unplaced.reason(task)}, job.id});
      ++job.unplaced;
      continue;
    }
    if (started[task] && place.end <= 0) continue;
    PlacedTask& placed = record.placements.emplace_back(PlacedTask{job.name,
                                                                   named.task_names[task],
                                                                   record.nodes[place.node].name,
                                                                   {},
                                                                   to_microseconds(place.start),
                                                                   to_microseconds(place.end),
                                                                   static_cast<int>(place.cores),
                                                                   started[task],
                                                                   job.id});
    for (int other = 0; other + 1 < problem.shape_of(task).node_count; ++other) {
      placed.other_nodes.push_back(record.nodes[plan.other_nodes[place.others + other]].name);
    }
    count_in_job(placed, job);
  }
  for (PlannedJob& job : record.jobs) {
    if (job.unplaced > 0) job.end.reset();
  }
  return record;
}

}  // namespace blomers::model
