#include "simulation/simulation.hpp"

#include <algorithm>
#include <set>

#include "scheduler/prediction/capacity/windows.hpp"
#include "scheduler/queue/state/task_starter.hpp"
#include "simulation/estimator.hpp"

namespace blomers::simulation {
namespace {

constexpr Seconds forever{model::never};
constexpr Seconds max_idle_time = std::chrono::weeks{1};

class Simulation {
 public:
  Simulation(Cluster& cluster, ObservedPool& observed_pool, const Strategy& strategy,
             const PlanningOptions& planning, std::uint64_t seed)
      : scenario_(cluster.scenario()),
        observed_pool_(observed_pool),
        strategy_(strategy),
        planning_(planning),
        random_(seed),
        cluster_(cluster),
        estimator_(scenario_, strategy.run_times, planning.policy),
        rules_{.policy = planning.policy, .revise = [this](const queue::QueuedJob& job, model::Job& planned) {
                 estimator_.revise(job, planned);
               }} {
    for (const Machine& machine : scenario_.machines) machines_.emplace(machine.node.name, machines_.size());
  }

  Outcome run() && {
    while (continues()) {
      now_ = next_event();
      const Cluster::Exits exits = cluster_.advance_to(now_);
      for (const Process& process : exits.ended) end(process);
      for (const Process& process : exits.killed) requeue(process);
      submit_arrivals();
      if (!some_task_has_room()) continue;
      if (now_ >= next_cycle_ || pool_has_changed()) plan();
      for (const queue::Transition& started : starter_.admit(queue_, stamp())) start(started);
    }
    outcome_.overload = cluster_.overload();
    return std::move(outcome_);
  }

 private:
  Timestamp stamp() const { return scenario_.origin + now_; }
  const Submission* next_submission() const {
    return outcome_.jobs.size() < scenario_.submissions.size() ? &scenario_.submissions[outcome_.jobs.size()]
                                                               : nullptr;
  }

  bool continues() const {
    if (next_submission() != nullptr || !cluster_.idle()) return true;
    return !queue_.jobs().empty() && next_event() < last_activity_ + max_idle_time;
  }

  Seconds next_event() const {
    Seconds next = cluster_.next_change();
    if (const Submission* submission = next_submission()) next = std::min(next, submission->time);
    if (waiting_cores_.empty()) return next;
    const std::optional<Timestamp> start = starter_.next_due();
    // A timestamp is coarser than a time from the origin, so aim just past it.
    for (const Seconds due :
         {next_cycle_, first_end_, start ? *start - scenario_.origin + Seconds{1e-3} : forever}) {
      if (due > now_) next = std::min(next, due);
    }
    return next;
  }

  /// While no task has room, a plan could start nothing, so none is made.
  bool some_task_has_room() const {
    return !waiting_cores_.empty() && *waiting_cores_.begin() <= cluster_.most_free_cores();
  }

  bool pool_has_changed() const {
    for (std::size_t machine = 0; machine < machines_.size(); ++machine) {
      if (cluster_.is_up(machine) != schedule_->pool.nodes[machine].unavailable.empty()) return true;
    }
    return false;
  }

  void submit_arrivals() {
    for (const Submission* next = next_submission(); next != nullptr && next->time <= now_;
         next = next_submission()) {
      queue_.add({std::ssize(outcome_.jobs), next->job, stamp()});
      outcome_.jobs.push_back({now_});
      for (const model::Task& task : next->job.tasks) {
        for (int copy = 0; copy < model::copy_count(task); ++copy) waiting_cores_.insert(task.cores);
      }
      last_activity_ = now_;
    }
  }

  void start(const queue::Transition& started) {
    Process process{started.job,
                    started.task,
                    {},
                    started.run.cores,
                    true_length(scenario_.submissions[started.job], started.task)};
    for (const std::string& node : started.run.nodes) process.machines.push_back(machines_.at(node));
    cluster_.start(std::move(process));
    waiting_cores_.erase(waiting_cores_.find(queue_.find(started.job)->task(started.task)->cores));
    JobTimes& job_times = outcome_.jobs[started.job];
    job_times.start = job_times.start.value_or(now_);
  }

  double speed_of(const Process& process) const {
    return scenario_.machines[process.machines.front()].node.speed;
  }

  void end(const Process& process) {
    queue::QueuedJob& job = *queue_.find(process.job);
    queue::Run run = job.runs().at(process.task);
    run.state = queue::Run::State::done;
    run.end = stamp();
    estimator_.learn(job, process.task, (run.end - run.start) * speed_of(process));
    job.record(process.task, std::move(run));
    last_activity_ = now_;
    if (!job.finished()) return;
    outcome_.jobs[process.job].end = now_;
    queue_.retire(process.job, stamp());
  }

  void requeue(const Process& process) {
    queue::QueuedJob& job = *queue_.find(process.job);
    job.requeue(process.task, job.retry_state(process.task), stamp());
    waiting_cores_.insert(job.task(process.task)->cores);
    ++outcome_.killed_tasks;
    next_cycle_ = now_;
  }

  /// As in the scheduler, a task that has overrun is expected to need a quarter as long again, at least.
  void extend_overruns() {
    constexpr Seconds least_extension{1};
    for (const Process& process : cluster_.processes()) {
      queue::QueuedJob& job = *queue_.find(process.job);
      if (job.runs().at(process.task).end > stamp() + Seconds{1e-3}) continue;
      queue::Run run = job.runs().at(process.task);
      const Seconds elapsed = stamp() - run.start;
      const Seconds learned = estimator_.time_left(job, process.task, speed_of(process), elapsed);
      run.end = stamp() + std::max({least_extension, elapsed / 4, learned});
      job.record(process.task, std::move(run));
    }
  }

  model::Pool observe_pool(std::span<const model::Job> jobs) {
    model::Pool pool;
    pool.nodes.reserve(machines_.size());
    for (std::size_t machine = 0; machine < machines_.size(); ++machine) {
      pool.nodes.push_back(observed_pool_.node(machine, now_, strategy_.load_view));
      pool.nodes.back().unavailable = cluster_.is_up(machine) ? "" : "down";
    }
    if (strategy_.load_view == LoadView::forecast) prediction::make_room_for_long_tasks(pool, jobs, stamp());
    return pool;
  }

  /// The planner asks its stop rule after each so much work, so counting the calls is a repeatable budget.
  model::Request request() {
    model::Request request{
        .algorithm = strategy_.algorithm, .seed = random_.next(), .generations = planning_.generations};
    if (strategy_.algorithm != model::Algorithm::memetic) return request;
    request.stop = [effort = strategy_.searches ? planning_.effort : 0,
                    calls = std::make_shared<std::int64_t>(0)] {
      return *calls >= effort ? 1 : static_cast<double>((*calls)++) / static_cast<double>(effort);
    };
    return request;
  }

  void plan() {
    extend_overruns();
    // Where a plan is made at every event, that would take too long.
    if (planning_.cycle > Seconds{0}) {
      estimator_.begin_plan(queue_, stamp(), [this](const std::string& name) {
        return &scenario_.machines[machines_.at(name)].node;
      });
    }
    const auto pool_for = [this](std::span<const model::Job> jobs) { return observe_pool(jobs); };
    const queue::Schedule* earlier = strategy_.searches ? schedule_.get() : nullptr;
    schedule_ = std::make_shared<const queue::Schedule>(
        queue::make_schedule(queue_, pool_for, rules_, stamp(), earlier, request()));
    estimator_.end_plan();
    starter_ = queue::TaskStarter(schedule_, queue_);
    next_cycle_ = now_ + planning_.cycle;
    first_end_ = forever;
    for (const model::PlacedTask& placed : schedule_->plan.placements)
      first_end_ = std::min(first_end_, now_ + Seconds{placed.end + 1e-4});
  }

  const Scenario& scenario_;
  ObservedPool& observed_pool_;
  Strategy strategy_;
  PlanningOptions planning_;
  Random random_;
  Cluster& cluster_;
  Estimator estimator_;
  std::unordered_map<std::string_view, std::size_t> machines_;
  queue::Rules rules_;
  queue::Queue queue_;
  std::shared_ptr<const queue::Schedule> schedule_;
  queue::TaskStarter starter_;
  std::multiset<int> waiting_cores_;  ///< of each task that has not started
  Seconds now_{0};
  Seconds next_cycle_{0};
  Seconds first_end_ = forever;  ///< in the plan: a task that runs past it calls for another
  Seconds last_activity_{0};
  Outcome outcome_;
};

}  // namespace

Outcome simulate(Cluster& cluster, ObservedPool& observed_pool, const Strategy& strategy,
                 const PlanningOptions& planning, std::uint64_t seed) {
  return Simulation(cluster, observed_pool, strategy, planning, seed).run();
}

}  // namespace blomers::simulation
