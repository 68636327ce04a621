#include "dispatch/supervisor/batch.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/process/system.hpp"
#include "dispatch/supervisor/agent_link.hpp"
#include "dispatch/supervisor/records/attempt_files.hpp"
#include "dispatch/supervisor/tasks/task_runner.hpp"
#include "dispatch/supervisor/tasks/task_setup.hpp"
#include "protocol/orders/vacating.hpp"

namespace blomers::dispatch {
namespace {

template <class Write>
auto when_there_is_room(const Write& write) {
  while (true) {
    try {
      return write();
    } catch (const SpoolFull&) {
      std::this_thread::sleep_for(Seconds{1});
    }
  }
}

/// Slurm signals all of a job's processes at once, so the task may tidy up and exit with 0 before we hear of
/// it. The job's state changes before any signal is sent. supervisor.sh does the same.
orders::Status checked_with_slurm(orders::Status status) {
  using orders::Outcome;
  const char* const job = std::getenv("SLURM_JOB_ID");
  if (job == nullptr || (status.outcome != Outcome::exited && status.outcome != Outcome::stopped))
    return status;
  const std::string answer =
      run_program("squeue", {"--all", "--noheader", "--states=all", "--format=%T %r", "--jobs", job},
                  Seconds{5}, kibibytes(4))
          .output;
  if (answer.empty() || answer.starts_with("RUNNING")) return status;
  status.outcome = answer.find("TimeLimit") != std::string::npos ? Outcome::time_limit : Outcome::stopped;
  status.message = "Slurm ended its job";
  return status;
}

class BatchSupervisor {
 public:
  BatchSupervisor(const Spool& spool, const Start& request)
      : spool_(spool),
        request_(request),
        files_(spool, request.order),
        tasks_(loop_, spool, {.changed = [this](const std::string& /*stem*/, const orders::Status& status) {
                 record(checked_with_slurm(status));
               }}) {
    const auto stop = [this](const std::string& stem) {
      tasks_.stop(stem);
      return true;
    };
    loop_.on_signal(SIGTERM, [this] { tasks_.stop(request_.order.stem()); });
    if (const auto& agent = request.order.agent)
      agent_.emplace(loop_, agent->socket,
                     AgentLink::Events{.stop = stop, .restraints_changed = [this] { restrain(); }});
  }

  void run() {
    const bool claimed = when_there_is_room([this] {
      spool_.prepare(request_.order.folder);
      files_.discard_if_stale();
      return files_.claim();
    });
    if (!claimed) return;
    start();
    // A task that is idle is sampled too seldom to notice a stop soon.
    wire::Timer poll(loop_, [this] {
      if (spool_.is_asked_to_stop(request_.order.stem())) tasks_.stop(request_.order.stem());
    });
    poll.repeat(Seconds{1});
    loop_.run_until([this] { return ended_ && !(agent_ && agent_->has_unsent()); });
  }

 private:
  void start() {
    const orders::Order& order = request_.order;
    if (spool_.is_asked_to_stop(order.stem())) return record({orders::Outcome::stopped});
    try {
      auto logs = when_there_is_room([&] { return tasks_.open_logs(order); });
      const Timestamp started = system_clock().utc();
      tasks_.start(order, {request_.folder, {}, std::move(logs), started});
      record({.started = started});
    } catch (const Error& failure) {
      record({.outcome = orders::Outcome::error, .message = failure.what()});
    }
  }

  void restrain() {
    const orders::Order& order = request_.order;
    const Restraint restraint = agent_.value().restraint_for(order.agent.value().epoch);
    tasks_.set_frozen(order.stem(), restraint != Restraint::none);
    vacating_ |= restraint == Restraint::vacate && order.execution.restartable;
    if (vacating_) tasks_.stop(order.stem());
  }

  void record(orders::Status status) {
    const orders::Order& order = request_.order;
    if (vacating_ && status.outcome == orders::Outcome::stopped) status.message = orders::vacated_message;
    ended_ = status.ended();
    while (!files_.write(status) && ended_ && (errno == ENOSPC || errno == EDQUOT))
      std::this_thread::sleep_for(Seconds{1});
    if (agent_ && order.agent)
      agent_->report(report_on(order, std::move(status), tasks_.root_of(order.stem()), false));
  }

  const Spool& spool_;
  const Start& request_;
  AttemptFiles files_;
  wire::EventLoop loop_;
  TaskRunner tasks_;
  std::optional<AgentLink> agent_;
  bool ended_ = false;
  bool vacating_ = false;
};

}  // namespace

void run_batch_attempt(const Spool& spool, const Start& request) {
  unset_uninherited_variables(request.order);
  BatchSupervisor(spool, request).run();
}

}  // namespace blomers::dispatch
