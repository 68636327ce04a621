#include "scheduler/queue/state/start_rules.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "planner/online/tuning_search.hpp"

namespace blomers::queue {
namespace {

/// A job's tasks with one estimate and one shared spread are taken to share that error.
std::vector<online::Spread> spreads_of(const model::NamedProblem& named, const Schedule& schedule,
                                       const Queue& queue) {
  std::vector<online::Spread> spreads;
  spreads.reserve(named.task_names.size());
  std::map<std::tuple<model::Index, Seconds, double>, model::Index> families;
  for (std::size_t index = 0; index < named.task_names.size(); ++index) {
    const model::Index job = named.problem.tasks[index].job;
    const std::string_view name = model::base_name(named.task_names[index]);
    if (index > 0 && job == named.problem.tasks[index - 1].job &&
        name == model::base_name(named.task_names[index - 1])) {
      spreads.push_back(spreads.back());
      continue;
    }
    const model::Task& task = *schedule.planned_task(*queue.find_any(schedule.jobs[job].id), name);
    const auto family = families.try_emplace({job, task.estimate, task.shared_spread}, families.size()).first;
    spreads.push_back({task.own_spread, task.shared_spread, family->second, task.command.empty()});
  }
  return spreads;
}

}  // namespace

StartRules::StartRules(model::NamedProblem given, const Schedule& schedule, const Queue& queue,
                       Timestamp origin, model::Algorithm algorithm)
    : named(std::move(given)),
      problem(named.problem, spreads_of(named, schedule, queue)),
      may_leave_plan(algorithm == model::Algorithm::memetic && problem.allows_list_scheduling()) {
  for (const auto& [id, position] : schedule.positions) {
    if (std::set<std::string> nodes = queue.find_any(id)->avoided_nodes(origin); !nodes.empty())
      avoided_nodes[id] = std::move(nodes);
  }
}

model::Request StartRules::planners_part(model::Request request) const {
  constexpr double share = 0.6;
  if (may_leave_plan && request.stop)
    request.stop = [whole = std::move(request.stop)] { return whole() / share; };
  return request;
}

bool StartRules::choose(const model::Plan& plan, const Schedule* earlier, const model::Request& request) {
  if (!may_leave_plan) return false;
  std::optional<online::Tuning> current = online::Tuning{};
  if (earlier != nullptr && earlier->start_rules && earlier->start_rules->may_leave_plan &&
      std::ranges::all_of(named.outline.jobs,
                          [&](const auto& job) { return earlier->positions.contains(job.id); })) {
    const std::optional<online::Priorities>& before = earlier->start_rules->priorities;
    current = before ? std::optional(before->tuning()) : std::nullopt;
  }
  const std::optional<online::Tuning> chosen =
      request.stopped() ? current : online::search_tuning(problem, plan, current, request.seed, request.stop);
  if (chosen) priorities.emplace(problem, plan, *chosen);
  return chosen != current;
}

online::Simulator StartRules::simulator_for(const model::Plan& plan) const {
  return priorities ? online::Simulator(*priorities) : online::Simulator(problem, plan);
}

bool uses_list_scheduling(const Schedule& schedule) {
  return schedule.start_rules && schedule.start_rules->priorities;
}

}  // namespace blomers::queue
