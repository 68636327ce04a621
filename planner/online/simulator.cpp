#include "planner/online/simulator.hpp"

#include <algorithm>
#include <queue>

namespace blomers::online {
namespace {

/// What it costs to start and end a task, besides the search for its place.
constexpr std::int64_t steps_per_task = 8;

class SimulatedRunner final : public Runner {
 public:
  SimulatedRunner(const model::Problem& problem, std::span<const double> factors, Time overhead,
                  model::Plan& result)
      : factors_(factors), overhead_(overhead), result_(result) {
    for (const model::Problem::Running& run : problem.running) {
      if (run.end > 0) ends_.emplace(result.placements[run.task].end, run.task);
    }
  }

  /// Until `waiting` tasks have started, or no more can. After a costly decision, the ends of the next
  /// `pause` are taken together.
  void run(ListScheduler& scheduler, std::size_t waiting, Time pause) {
    constexpr std::int64_t costly = 300;
    for (;;) {
      const std::int64_t before = scheduler.steps();
      const Time due = scheduler.start_tasks(now_, *this);
      now_ = std::max(std::min(due, ends_.empty() ? never : ends_.top().first),
                      now_ + (scheduler.steps() - before > costly ? pause : 0));
      if (started_ == waiting || now_ == never) return;
      for (; !ends_.empty() && ends_.top().first <= now_ + planner::time_grain; ends_.pop())
        scheduler.note_end(ends_.top().second);
    }
  }

  Time not_before(Index /*task*/) override { return 0; }
  bool is_coming(Index /*task*/) override { return true; }

  bool start(Index task, std::span<const Index> nodes, double cores, Time duration) override {
    model::Placement& placement = result_.placements[task];
    placement = {nodes.front(), placement.others, now_, now_ + overhead_ + duration * factors_[task], cores};
    ends_.emplace(placement.end, task);
    ++started_;
    return true;
  }

 private:
  using End = std::pair<Time, Index>;

  std::span<const double> factors_;
  Time overhead_;
  model::Plan& result_;
  Time now_ = 0;
  std::size_t started_ = 0;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
};

/// When all that a task waits for has ended, and its data has come.
class Readiness {
 public:
  Readiness(const planner::Instance& instance, const model::Plan& result)
      : instance_(instance), result_(result), gate_ends_(instance.problem().gates.size()) {}

  void note_end(Index task) {
    const model::Placement& placement = result_.placements[task];
    for (const auto& feed : instance_.precedence().feeds(task))
      gate_ends_[feed.gate] = std::max(gate_ends_[feed.gate], placement.placed() ? placement.end : never);
  }

  Time time_of(Index task, Index node) const {
    // The senders of a larger gate are sampled.
    constexpr std::size_t most_senders = 64;
    const model::Problem& problem = instance_.problem();
    Time ready = instance_.release(task);
    for (const Index index : problem.tasks[task].after) {
      ready = std::max(ready, gate_ends_[index]);
      const model::Problem::Gate& gate = problem.gates[index];
      for (std::size_t at = 0; ready != never && at < gate.bytes.size();
           at += gate.bytes.size() / most_senders + 1) {
        const model::Placement& sender = result_.placements[gate.tasks[at]];
        ready = std::max(ready, sender.end + problem.transfer_time(gate.bytes[at], sender.node, node));
      }
    }
    return std::max(ready, 0.0);
  }

 private:
  const planner::Instance& instance_;
  const model::Plan& result_;
  std::vector<Time> gate_ends_;
};

}  // namespace

model::Plan Simulator::run(std::span<const double> factors, Time overhead) {
  if (steps_ == 0) by_start_ = by_planned_start(problem_.instance(), plan_);
  model::Plan result = plan_;
  for (const Index task : by_start_) result.placements[task].node = none;
  for (const model::Problem::Running& run : problem_.problem().running) {
    if (run.end > 0) result.placements[run.task].end = run.end * factors[run.task];
  }
  priorities_ != nullptr ? schedule_by_list(factors, overhead, result)
                         : follow_plan(factors, overhead, result);
  steps_ += steps_per_task * (std::ssize(result.placements) + problem_.instance().node_count());
  result.makespan = 0;
  for (model::Placement& placement : result.placements) {
    if (!placement.placed()) placement = {};
    result.makespan = std::max(result.makespan, placement.end);
  }
  return result;
}

std::vector<Time> Simulator::job_ends(std::span<const double> factors, Time overhead) {
  const model::Plan result = run(factors, overhead);
  std::vector<Time> ends(problem_.problem().jobs.size());
  for (std::size_t task = 0; task < result.placements.size(); ++task) {
    Time& end = ends[problem_.problem().tasks[task].job];
    end = std::max(end, (result.placements[task].placed() ? result : plan_).placements[task].end);
  }
  return ends;
}

void Simulator::schedule_by_list(std::span<const double> factors, Time overhead, model::Plan& result) {
  if (!initial_) initial_.emplace(*priorities_);
  scheduler_ = initial_;
  SimulatedRunner(problem_.problem(), factors, overhead, result)
      .run(*scheduler_, by_start_.size(), plan_.makespan / 400);
  steps_ += scheduler_->steps();
}

/// A task starts as soon as it has room for its planned time, beside all that were planned to start before
/// it.
void Simulator::follow_plan(std::span<const double> factors, Time overhead, model::Plan& result) {
  // It overtakes no more than this many, which keeps each search for room short.
  constexpr std::size_t most_overtaken = 64;
  const planner::Instance& instance = problem_.instance();
  const model::Problem& problem = instance.problem();
  std::vector<planner::Timeline> timelines;  // the nodes', and then the pool's
  timelines.reserve(problem.nodes.size() + 1);
  for (Index node = 0; node < instance.node_count(); ++node) timelines.push_back(problem_.offer(node));
  timelines.push_back(instance.pool_resources().timeline(problem.pool_capacity));
  std::vector<std::vector<Time>> starts(timelines.size());
  Readiness readiness(instance, result);
  std::vector<double> buffer;
  std::vector<std::pair<Index, planner::Units>> needs;
  const auto list_needs = [&](Index task) {
    const model::Placement& planned = plan_.placements[task];
    needs = {{planned.node, problem_.demand(task, planned.cores, buffer)}};
    for (int other = 0; other + 1 < problem.shape_of(task).node_count; ++other)
      needs.emplace_back(plan_.other_nodes[planned.others + other], needs.front().second);
    if (const Index shape = problem.tasks[task].shape; instance.pool_resources().asks(shape))
      needs.emplace_back(instance.node_count(), instance.pool_resources().demand(shape));
  };
  const auto hold = [&](Index task) {
    const model::Placement& placement = result.placements[task];
    for (const auto& [place, demand] : needs) {
      timelines[place].hold(demand, placement.start, placement.end);
      starts[place].push_back(placement.start);
    }
  };
  for (const model::Problem::Running& run : problem.running) {
    list_needs(run.task);
    hold(run.task);
    readiness.note_end(run.task);
  }
  for (const Index task : by_start_) {
    const model::Placement& planned = plan_.placements[task];
    const Time duration = planned.end - planned.start;
    list_needs(task);
    Time start = std::max(readiness.time_of(task, planned.node),
                          problem_.spread(task).is_reservation ? planned.start : 0);
    for (Time agreed = -1; start != agreed && start != never;) {
      agreed = start;
      for (const auto& [place, demand] : needs) {
        if (starts[place].size() >= most_overtaken)
          start = std::max(start, starts[place].end()[-std::ptrdiff_t{most_overtaken}]);
        if (start == never) break;
        const planner::Timeline::Scan scan = timelines[place].earliest(demand, start, duration, never);
        start = scan.start;
        steps_ += 1 + scan.rows / 4;
      }
    }
    if (start != never) {
      result.placements[task] = {planned.node, planned.others, start,
                                 start + overhead + duration * factors[task], planned.cores};
      hold(task);
    }
    readiness.note_end(task);
  }
}

}  // namespace blomers::online
