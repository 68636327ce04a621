#include "scheduler/queue/state/schedule.hpp"

#include <algorithm>
#include <iterator>

#include "planner/baselines/algorithms.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"
#include "scheduler/queue/state/adjusted_job.hpp"
#include "scheduler/queue/state/planned_waits.hpp"
#include "scheduler/queue/state/search_memory.hpp"
#include "scheduler/queue/state/start_rules.hpp"
#include "scheduler/queue/state/timetable.hpp"
#include "scheduler/queue/state/window.hpp"

namespace blomers::queue {
namespace {

/// Leaves out of the plan all that has not started.
void withhold(const model::Job& job, model::JobProgress& progress) {
  for (const model::Task& task : job.tasks) {
    for (int copy = model::copy_count(task); copy-- > 0;) {
      Run& run = progress[model::copy_name(task, copy)];
      if (run.state == Run::State::promised) run = {Run::State::done};
    }
  }
}

/// Likewise, but only what waits for other jobs.
void withhold_waiting(const QueuedJob& job, const model::Job& planned, model::JobProgress& progress) {
  if (job.awaited().whole || !job.awaits_jobs()) return withhold(planned, progress);
  for (int number = 0; number < job.task_count(); ++number) {
    if (job.awaits_by_copy(number)) progress.try_emplace(job.name_at(number), Run{Run::State::done});
  }
}

/// Likewise, but only the tasks that are held, and those that wait for them. An excerpt has none of them.
void withhold_held(const QueuedJob& job, model::JobProgress& progress) {
  const std::vector<model::Task>& tasks = job.job().tasks;
  const auto withhold_copies = [&progress](const model::Task& task) {
    for (int copy = model::copy_count(task); copy-- > 0;)
      progress.try_emplace(model::copy_name(task, copy), Run{Run::State::done});
  };
  std::vector<std::size_t> positions;
  for (const std::string& name : job.effective_holds()) {
    const model::Task& task = *job.task(name);
    positions.push_back(static_cast<std::size_t>(&task - tasks.data()));
    if (name == task.name) withhold_copies(task);
    if (name != task.name) progress.try_emplace(name, Run{Run::State::done});
  }
  for (const std::size_t position : job.descendants(std::move(positions))) withhold_copies(tasks[position]);
}

/// Null if the plan has the whole job.
const Window::Entry* excerpt_entry(const Schedule& schedule, JobId id) {
  const Window::Entry* entry = schedule.window ? &schedule.window->jobs.at(id) : nullptr;
  return entry != nullptr && !entry->whole ? entry : nullptr;
}

bool yields_in(const Schedule& schedule, JobId id) {
  if (!schedule.window) return false;
  const auto entry = schedule.window->jobs.find(id);
  return entry != schedule.window->jobs.end() && entry->second.yields;
}

/// An excerpt has no tasks that have ended.
model::JobProgress progress_of(const QueuedJob& job, bool is_excerpt) {
  model::JobProgress progress = job.runs();
  for (const std::string& copy : job.released_tasks()) progress.at(copy).state = Run::State::done;
  if (is_excerpt || job.waiting() + job.running() == job.task_count()) return progress;
  for (const auto& [number, node, end] : job.outputs())
    progress[job.name_at(number)] = {Run::State::done, {node}, 1, end, end};
  for (int number = 0; number < job.task_count(); ++number) {
    if (job.state_at(number) > TaskState::running)
      progress.try_emplace(job.name_at(number), Run{Run::State::done});
  }
  return progress;
}

void list_jobs(Schedule& schedule, const Queue& queue, const Rules& rules) {
  const auto add = [&](const QueuedJob& job) -> model::Job& {
    schedule.positions[job.id()] = schedule.jobs.size();
    const Window::Entry* entry = excerpt_entry(schedule, job.id());
    return schedule.jobs.emplace_back(entry != nullptr ? excerpt_of(job, *entry) : job.job());
  };
  for (const auto& [id, job] : queue.stopping()) {
    if (job.holdings().by_node.empty()) continue;
    model::Job& stopping = add(job);
    stopping.deadline.reset();
    stopping.service_class = model::ServiceClass::standard;
  }
  const auto add_queued = [&](const QueuedJob& job) {
    model::Job& planned = add(job);
    if (rules.revise) rules.revise(job, planned);
    if (job.held() || job.waiting() == 0) return;
    if (job.lacks_dispatcher()) schedule.tentative.insert(job.id());
    schedule.has_firm_starts |= !job.lacks_dispatcher();
  };
  if (!schedule.window) {
    for (const auto& [id, job] : queue.jobs()) add_queued(job);
    return;
  }
  for (const auto& [id, entry] : schedule.window->jobs) {
    if (const QueuedJob* job = queue.find(id)) add_queued(*job);
  }
}

model::Situation situation_of(const Schedule& schedule, const Queue& queue, const Rules& rules,
                              Timestamp origin) {
  model::Situation situation{.origin = origin, .policy = rules.policy};
  for (const auto& [user, used] : queue.usage(origin)) situation.users[user].used = used;
  for (const auto& [user, share] : rules.shares) situation.users[user].share = share;
  for (const auto& [id, position] : schedule.positions) {
    const QueuedJob& job = *queue.find_any(id);
    situation.submitted[id] = job.submitted();
    const bool is_excerpt = excerpt_entry(schedule, id) != nullptr;
    if (job.waiting() < job.task_count()) situation.jobs[id] = progress_of(job, is_excerpt);
    if (!is_excerpt && !job.held_tasks().empty()) withhold_held(job, situation.jobs[id]);
    if (job.held() || queue.find(id) == nullptr) withhold(schedule.jobs[position], situation.jobs[id]);
  }
  return situation;
}

/// The planner cannot see the work that a job yields to, so it is told that the job is the least urgent.
model::NamedProblem problem_of(const Schedule& schedule, const model::Situation& situation) {
  constexpr int below_any_rank = 8 * model::max_priority;
  model::NamedProblem named = model::make_problem(schedule.jobs, schedule.pool, situation);
  for (std::size_t job = 0; job < schedule.jobs.size(); ++job) {
    if (yields_in(schedule, schedule.jobs[job].id)) named.problem.jobs[job].priority -= below_any_rank;
  }
  return named;
}

/// A job that has found a dispatcher is planned as a new one, unless it was planned among the same jobs.
void add_promises(model::Situation& situation, const Schedule& schedule, const Queue& queue,
                  const Schedule& earlier) {
  const bool same_company = !earlier.has_firm_starts && schedule.tentative.empty();
  for (const std::size_t index : earlier.by_start) {
    const model::PlacedTask& placed = earlier.plan.placements[index];
    const JobId id = placed.job_id;
    const bool promoted = earlier.tentative.contains(id) && !schedule.tentative.contains(id);
    const bool overtaken = yields_in(schedule, id) && !yields_in(earlier, id);
    if (queue.find(id) == nullptr || (promoted && !same_company) || overtaken) continue;
    situation.jobs[id].try_emplace(placed.task, run_of(placed, earlier.plan.origin, Run::State::promised));
  }
}

/// A repair puts new tasks behind those with promises. A window gains tasks too often to leave it to the
/// search to bring the urgent ones forward, so the jobs that they outrank are planned afresh.
void make_way_for_new_tasks(model::Situation& situation, const Schedule& schedule, const Queue& queue) {
  // As in the planner's first plan, an earlier deadline goes before a higher rank.
  const auto urgency_of = [](const model::Job& job) {
    return std::pair{job.deadline ? -unix_seconds(*job.deadline) : -model::never, model::rank_of(job)};
  };
  std::optional<std::pair<double, int>> top_rank;
  for (const model::Job& planned : schedule.jobs) {
    const QueuedJob& job = *queue.find_any(planned.id);
    if (yields_in(schedule, planned.id) || job.lacks_dispatcher()) continue;
    const auto is_waiting = [&job](const auto& entry) { return job.is_waiting(entry.first); };
    std::ptrdiff_t unknown = -job.running() - std::ranges::count_if(situation.jobs[planned.id], is_waiting);
    for (const Window::Part& part : schedule.window->jobs.at(planned.id).parts)
      unknown += std::ssize(part.copies);
    if (unknown > 0) top_rank = std::max(top_rank, std::optional(urgency_of(planned)));
  }
  for (const model::Job& planned : schedule.jobs) {
    if (!top_rank || urgency_of(planned) >= *top_rank) continue;
    std::erase_if(situation.jobs[planned.id],
                  [](const auto& entry) { return entry.second.state == Run::State::promised; });
  }
}

/// The search weighs lateness, and so would trade a little of a guaranteed job's for much of another's.
bool breaks_a_guarantee(std::span<const model::Job> jobs, const model::Problem& problem,
                        const model::Plan& before, const model::Plan& after) {
  const auto late_jobs = [&](const model::Plan& plan) {
    std::set<model::Index> late;
    for (std::size_t task = 0; task < problem.tasks.size(); ++task) {
      const model::Index job = problem.tasks[task].job;
      if (jobs[job].service_class != model::ServiceClass::guaranteed) continue;
      if (!plan.placements[task].placed() || plan.placements[task].end > problem.jobs[job].deadline)
        late.insert(job);
    }
    return late;
  };
  return !std::ranges::includes(late_jobs(before), late_jobs(after));
}

struct Solution {
  model::PlanRecord plan;
  bool improved = false;
  std::shared_ptr<const StartRules> start_rules;
};

/// A repair takes over the gain of a round that a change has cut short.
model::SearchState state_for(const model::NamedProblem& named, const Rules& rules) {
  if (named.problem.tasks.empty()) rules.memory->forget();
  return rules.is_round ? rules.memory->recall(named) : rules.memory->take_gain(named);
}

Solution solve(const Schedule& schedule, const Queue& queue, const model::Situation& situation,
               const Rules& rules, const Schedule* earlier, const model::Request& whole_request) {
  const auto start_rules = std::make_shared<StartRules>(problem_of(schedule, situation), schedule, queue,
                                                        situation.origin, whole_request.algorithm);
  const model::NamedProblem& named = start_rules->named;
  std::optional<model::Plan> first;
  model::Request request = start_rules->planners_part(whole_request);
  request.earlier = named.earlier ? &*named.earlier : nullptr;
  request.progress = [&](const model::Plan& plan) {
    if (!first) first = plan;
  };
  model::SearchState state = rules.memory ? state_for(named, rules) : model::SearchState{};
  if (rules.memory) request.state = &state;
  model::Plan plan =
      rules.search ? rules.search(named.problem, request) : planner::plan(named.problem, request);
  if (first && breaks_a_guarantee(schedule.jobs, named.problem, *first, plan)) plan = *first;
  const bool gained = first && first->placements != plan.placements;
  if (rules.memory && rules.is_round) rules.memory->remember(named, std::move(state), gained);
  verifier::require_valid(named.problem, plan);
  const bool retuned = start_rules->choose(plan, earlier, whole_request);
  if (rules.is_round && !gained && !retuned) return {};
  Solution solution{model::make_record(named, plan, planner::name_of(request.algorithm)), gained || retuned,
                    start_rules};
  if (rules.predict_ends) {
    online::Simulator simulator = start_rules->simulator_for(plan);
    rules.predict_ends(named, plan, simulator, solution.plan);
  }
  return solution;
}

/// Places the tentative jobs, with no search, around the plan of the others, which stays as it is.
void add_tentative_jobs(Schedule& schedule, const Queue& queue, model::Situation situation,
                        const Rules& rules, const model::Request& request) {
  model::PlanRecord& firm = schedule.plan;
  for (const model::PlacedTask& placed : firm.placements) {
    if (!placed.running)
      situation.jobs[placed.job_id][placed.task] = run_of(placed, firm.origin, Run::State::running);
  }
  for (const model::UnplacedTask& unplaced : firm.unplaced)
    situation.jobs[unplaced.job_id][unplaced.task] = {Run::State::done};
  model::PlanRecord whole =
      solve(schedule, queue, situation, {.predict_ends = rules.predict_ends}, nullptr,
            {.algorithm = request.algorithm, .seed = request.seed, .threads = 1, .stop = [] { return 1.0; }})
          .plan;

  for (const JobId id : schedule.tentative)
    firm.jobs[schedule.positions.at(id)] = std::move(whole.jobs[schedule.positions.at(id)]);
  for (model::PlacedTask& placed : whole.placements) {
    if (!placed.running) firm.placements.push_back(std::move(placed));
  }
  std::ranges::move(whole.unplaced, std::back_inserter(firm.unplaced));
  firm.makespan = whole.makespan;
}

}  // namespace

const model::PlannedJob* Schedule::planned(JobId id) const {
  if (const auto found = positions.find(id); found != positions.end()) return &plan.jobs[found->second];
  const auto outside = std::span(plan.jobs).subspan(std::min(jobs.size(), plan.jobs.size()));
  const auto found = std::ranges::lower_bound(outside, id, {}, &model::PlannedJob::id);
  return found != outside.end() && found->id == id ? &*found : nullptr;
}

const model::Task* Schedule::planned_task(const QueuedJob& job, std::string_view copy) const {
  const auto position = positions.find(job.id());
  std::optional<std::size_t> at = job.definition().position_of(copy);
  if (position == positions.end() || !at) return nullptr;
  if (const Window::Entry* entry = excerpt_entry(*this, job.id()))
    at = std::ranges::lower_bound(entry->parts, *at, {}, &Window::Part::task) - entry->parts.begin();
  // The job may have been redefined since.
  const std::vector<model::Task>& tasks = jobs[position->second].tasks;
  return *at < tasks.size() && tasks[*at].name == model::base_name(copy) ? &tasks[*at] : nullptr;
}

void Schedule::index_starts() {
  const std::vector<model::PlacedTask>& placements = plan.placements;
  by_start.clear();
  for (std::size_t index = 0; index < placements.size(); ++index) {
    if (!placements[index].running) by_start.push_back(index);
  }
  std::ranges::stable_sort(by_start, {}, [&](std::size_t index) {
    return std::pair{placements[index].start, placements[index].end};
  });
}

std::shared_ptr<const Schedule> without_outdated_starts(std::shared_ptr<const Schedule> schedule,
                                                        const Queue& queue) {
  std::map<JobId, int> outdated;
  for (const auto& [id, position] : schedule->positions) {
    const QueuedJob* job = queue.find(id);
    const auto known = schedule->revisions.find(id);
    if (job != nullptr && job->revision() != (known != schedule->revisions.end() ? known->second : 0))
      outdated[id] = job->revision();
  }
  if (outdated.empty()) return schedule;
  const auto rest = std::make_shared<Schedule>(*schedule);
  std::erase_if(rest->by_start,
                [&](std::size_t index) { return outdated.contains(rest->plan.placements[index].job_id); });
  for (const auto& [id, revision] : outdated) rest->revisions[id] = revision;
  return rest;
}

Schedule make_schedule(const Queue& queue, const PoolFor& pool_for, const Rules& rules, Timestamp origin,
                       const Schedule* earlier, const model::Request& request) {
  Schedule schedule{.window = rules.window};
  list_jobs(schedule, queue, rules);
  schedule.pool = pool_for(schedule.jobs);
  for (model::Job& planned : schedule.jobs) {
    const QueuedJob& job = *queue.find_any(planned.id);
    if (queue.find(job.id()) != nullptr) adjust_for_planning(job, schedule.pool, origin, planned);
    if (const Window::Entry* entry = excerpt_entry(schedule, job.id())) narrow_copies(job, *entry, planned);
    if (job.revision() > 0) schedule.revisions[job.id()] = job.revision();
  }
  model::Situation situation = situation_of(schedule, queue, rules, origin);
  for (const JobId id : keep_pending_dependencies(schedule, queue))
    withhold_waiting(*queue.find(id), schedule.jobs[schedule.positions.at(id)], situation.jobs[id]);
  if (earlier != nullptr) add_promises(situation, schedule, queue, *earlier);
  if (schedule.window) make_way_for_new_tasks(situation, schedule, queue);

  // With no other work to make way for, the tentative jobs get the whole search.
  std::optional<model::Situation> with_tentative;
  if (schedule.has_firm_starts && !schedule.tentative.empty()) {
    with_tentative = situation;
    for (const JobId id : schedule.tentative)
      withhold(schedule.jobs[schedule.positions.at(id)], situation.jobs[id]);
  }
  Solution solution = solve(schedule, queue, situation, rules, earlier, request);
  if (rules.is_round && !solution.improved) return schedule;
  schedule.plan = std::move(solution.plan);
  schedule.improved = solution.improved;
  schedule.start_rules = std::move(solution.start_rules);
  if (with_tentative) add_tentative_jobs(schedule, queue, *std::move(with_tentative), rules, request);
  schedule.index_starts();
  return schedule;
}

}  // namespace blomers::queue
