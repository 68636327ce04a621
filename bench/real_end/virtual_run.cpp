#include "bench/real_end/virtual_run.hpp"

#include <fmt/core.h>

#include "bench/real_end/greedy.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/pools.hpp"
#include "scheduler/queue/state/start_rules.hpp"
#include "tests/scheduler/logic/scheduler_parts.hpp"
#include "tests/scheduler/logic/virtual_executor.hpp"
#include "tests/support/folder.hpp"

namespace blomers::real_end {
namespace {

/// What a real dispatcher and supervisor add to each task, roughly.
constexpr Seconds dispatch_delay{0.01};
constexpr Seconds progress_period{1};

/// A scheduler, with stand-ins for its agents, its users' dispatchers and their tasks.
class VirtualSite {
 public:
  VirtualSite(const Workload& workload, bool verbose) : workload_(workload), verbose_(verbose) {
    parts_.planning.configure({.threads = 1});
    parts_.pool.set_file(
        std::make_shared<model::PoolFile>(formats::read_pool(pool_file(workload), "pool.xml")));
    parts_.learning.configure({});
    for (const Node& node : workload.nodes)
      parts_.report_node(node.name, node.cores, static_cast<double>(node.busy) / node.cores);
    for (const Step& step : workload.steps) steps_[{step.job, step.name}] = &step;
    for (const Job& job : workload.jobs) attach(job.user);
    parts_.planning.observe([this] { note_promise(); });
    time_.run_for(progress_period);
  }

  Run run() {
    run_ = {};
    jobs_.clear();
    origin_ = time_.utc();
    progress_timer_->start(progress_period);
    for (std::size_t job = 0; job < workload_.jobs.size(); ++job) {
      time_.run_for(std::max(origin_ + workload_.jobs[job].arrival - time_.utc(), Seconds{0}));
      submit(job);
    }
    if (!time_.run_until([this] { return parts_.jobs.queue().jobs().empty(); }))
      throw Error(fmt::format("{} with seed {} never ended", workload_.kind, workload_.seed));
    run_.makespan = time_.utc() - origin_;
    time_.run_for(progress_period);
    return run_;
  }

 private:
  struct Process {
    orders::Order order;
    std::string user;
    Timestamp started;
    std::unique_ptr<wire::Executor::Timer> end;
  };

  void attach(const std::string& user) {
    if (sessions_.contains(user)) return;
    const auto send = [this, user](const service::OrderBatch& batch) {
      for (const orders::Order& order : batch.orders) order.stop ? stop(order) : start(order, user);
    };
    sessions_[user] = parts_.execution.attach(
        {.user = user, .claimant = "1 laptop local", .all_jobs = true, .leases = true, .send = send});
  }

  void submit(std::size_t job) {
    const model::Job read = read_job(workload_, job);
    const wire::Call call{
        "1", Json::object(), {read.user, wire::Role::submitter}, {}, [](const std::string&) {}};
    parts_.jobs.submit(call, {{read, dump_json(formats::job_to_json(read))}}, "job.xml", "",
                       [this, job](const std::vector<db::JobRow>& rows) { jobs_[rows.front().id] = job; });
    if (!time_.run_until([&] { return jobs_.size() > job; })) throw Error("a job was refused");
  }

  void start(const orders::Order& order, const std::string& user) {
    const Node& node = *std::ranges::find(workload_.nodes, order.nodes.front(), &Node::name);
    const Seconds takes =
        run_time(*steps_.at({jobs_.at(order.job), order.task}), node, held_[node.name] += order.cores);
    if (verbose_) {
      fmt::print(stderr, "{:6.2f} {} takes {:.2f} on {} cores of {} (speed {}, learned {:.2f})\n",
                 (time_.utc() - origin_).count(), order.task, takes.count(), order.cores, node.name,
                 node.speed, parts_.pool.learner().speed(node.name));
    }
    Process& process = processes_[order.attempt] = {order, user, time_.utc()};
    process.end = time_.make_timer([this, id = order.attempt] { end(id, orders::Outcome::exited); });
    process.end->start(takes + dispatch_delay);
  }

  void stop(const orders::Order& order) {
    const auto process = processes_.find(order.attempt);
    if (process == processes_.end()) return;
    process->second.end = time_.make_timer([this, id = order.attempt] { end(id, orders::Outcome::stopped); });
    process->second.end->start(dispatch_delay);
  }

  void end(std::int64_t attempt, orders::Outcome outcome) {
    const Process process = std::move(processes_.extract(attempt).mapped());
    held_[process.order.nodes.front()] -= process.order.cores;
    report(process, outcome);
  }

  void report(const Process& process, orders::Outcome outcome) {
    orders::Status status{outcome, process.started, time_.utc() - process.started, Seconds{0}};
    if (outcome == orders::Outcome::exited) status.exit = 0;
    parts_.execution.report(process.user, sessions_.at(process.user), {{process.order.stem(), status}},
                            [] {});
  }

  void report_progress() {
    for (const auto& [user, session] : sessions_) parts_.execution.renew(session);
    for (const auto& [attempt, process] : processes_) report(process, orders::Outcome::running);
    progress_timer_->start(progress_period);
  }

  void note_promise() {
    if (workload_.jobs.size() > 1 || jobs_.empty()) return;
    const queue::Schedule& schedule = *parts_.planning.schedule();
    const queue::QueuedJob* job = parts_.jobs.queue().find(jobs_.begin()->first);
    const model::PlannedJob* planned = job != nullptr ? schedule.planned(job->id()) : nullptr;
    if (planned == nullptr || !planned->end) return;
    const Seconds offset = schedule.plan.origin - origin_;
    const double expected = planned->prediction ? planned->prediction->expected : *planned->end;
    const Promise& promise =
        run_.promises.emplace_back(Promise{time_.utc() - origin_, job->done(), offset + Seconds{expected},
                                           offset + Seconds{planned->cautious_end.value_or(expected)}});
    if (verbose_) {
      fmt::print(stderr, "{:6.2f} {} done: planned {:.2f}, expected {:.2f}, cautious {:.2f}{}\n",
                 promise.time.count(), promise.done, offset.count() + *planned->end, promise.expected.count(),
                 promise.cautious.count(), queue::uses_list_scheduling(schedule) ? "" : "; follows the plan");
    }
  }

  const Workload& workload_;
  bool verbose_;
  test::ScratchFolder folder_;
  test::VirtualExecutor time_;
  service::SchedulerParts parts_{time_, folder_ / "scheduler.db"};
  std::map<std::pair<std::size_t, std::string>, const Step*> steps_;  ///< by job and name
  std::map<std::string, service::SessionId> sessions_;                ///< by user
  std::map<std::int64_t, Process> processes_;                         ///< by attempt
  std::map<std::string, int> held_;                                   ///< cores, by node
  std::unique_ptr<wire::Executor::Timer> progress_timer_ = time_.make_timer([this] { report_progress(); });

  // Of the present run.
  Timestamp origin_;
  std::map<queue::JobId, std::size_t> jobs_;
  Run run_;
};

}  // namespace

Result run_virtually(const Workload& workload, bool verbose) {
  VirtualSite site(workload, verbose);
  return {workload, {site.run(), site.run()}, greedy_makespan(workload)};
}

}  // namespace blomers::real_end
