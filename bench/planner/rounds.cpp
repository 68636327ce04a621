#include "bench/planner/rounds.hpp"

#include <algorithm>
#include <utility>

#include "planner/genetic/stop_rule.hpp"
#include "planner/planner.hpp"
#include "scheduler/queue/state/rounds.hpp"
#include "scheduler/queue/state/search_memory.hpp"

namespace blomers::bench {
namespace {

void promise_ends(model::Problem& problem, const model::Plan& plan) {
  for (auto& job : problem.jobs) job.promised_end = 0;
  for (std::size_t task = 0; task < problem.tasks.size(); ++task) {
    model::Time& end = problem.jobs[problem.tasks[task].job].promised_end;
    end = std::max(end, plan.placements[task].end);
  }
}

}  // namespace

model::Plan search_in_rounds(model::NamedProblem named, const model::Request& request,
                             const planner::Parts& parts, const Clock& clock) {
  queue::SearchMemory memory;
  model::Plan in_force = named.earlier.value();
  request.progress(in_force);
  model::Request round = request;
  round.earlier = &in_force;
  round.least_gain = queue::first_round.count();
  round.progress = {};
  for (Seconds span = queue::first_round; !request.stopped();
       span = std::min(2 * span, queue::longest_round)) {
    promise_ends(named.problem, in_force);
    model::SearchState state = memory.recall(named);
    round.state = &state;
    round.seed += 1'000'003;
    round.stop = planner::stop_on_any({request.stop, planner::stop_at(clock, clock.monotonic() + span)});
    model::Plan plan = planner::plan(named.problem, round, parts);
    const bool gained = plan.placements != in_force.placements;
    memory.remember(named, std::move(state), gained);
    if (!gained && span >= queue::decisive_round) break;
    in_force = std::move(plan);
    request.progress(in_force);
  }
  return in_force;
}

}  // namespace blomers::bench
