#include "dispatch/supervisor/tasks/task_runner.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

#include "dispatch/engines/spawn.hpp"
#include "dispatch/supervisor/tasks/task_setup.hpp"

namespace blomers::dispatch {

TaskRunner::TaskRunner(wire::EventLoop& loop, const Spool& spool, Listener listener)
    : spool_(spool),
      listener_(std::move(listener)),
      wake_(loop, [this] { advance(); }),
      child_ended_(loop, wire::Watch::Kind::signal, SIGCHLD, [this] { advance(); }) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void TaskRunner::start(const orders::Order& order, Launch launch) {
  Spawn command{.arguments = {"/bin/sh", "-c", "--", order.command},
                .streams = {-1, launch.logs[0].get(), launch.logs[1].get()},
                .directory = std::move(launch.folder),
                .environment = set_up_task(order, spool_, std::move(launch.environment))};
  for (const FileDescriptor& log : launch.logs) {
    // An older attempt of the same number may have left its output.
    if (::lseek(log.get(), 0, SEEK_END) > 0) std::ignore = ::ftruncate(log.get(), 0);
  }
  try {
    const TagScope tagged(tag_for(order.stem()));
    add(order, spawn(command), launch.started);
  } catch (const Error&) {
    TaskLogs(spool_.stem_path(order)).finish(Bytes{});
    if (::access(command.directory.c_str(), F_OK) != 0 && errno == ENOENT)
      throw Error(missing_folder_message(order, command.directory));
    throw;
  }
}

void TaskRunner::adopt(const orders::Order& order, Timestamp started) {
  add(order, 0, started);
}

void TaskRunner::stop(const std::string& stem) {
  const auto found = tasks_.find(tag_for(stem));
  if (found == tasks_.end()) return;
  found->second.task.stop();
  wake_at({});
}

pid_t TaskRunner::root_of(const std::string& stem) const {
  const auto found = tasks_.find(tag_for(stem));
  return found == tasks_.end() ? 0 : found->second.task.root();
}

/// The same in every supervisor of this spool, and too large to be anyone's real limit.
ProcessTag TaskRunner::tag_for(const std::string& stem) const {
  return (stable_hash(spool_.root().native() + stem) >> 2) | (ProcessTag{1} << 62);
}

void TaskRunner::add(const orders::Order& order, pid_t root, Timestamp started) {
  const ProcessTag tag = tag_for(order.stem());
  const Task task(order.execution, TaskLogs(spool_.stem_path(order)), root, started);
  processes_.add_task(tag, root);
  tasks_.emplace(tag, Entry{order.stem(), task});
  wake_at(task.due());
}

void TaskRunner::reap() {
  // A child is looked at first, since its tag goes when it is reaped.
  for (siginfo_t child{}; ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid != 0;
       child = {}) {
    const auto owner = tasks_.find(processes_.owner_of(child.si_pid));
    int raw_status = 0;
    rusage use{};
    ::wait4(child.si_pid, &raw_status, 0, &use);
    if (owner != tasks_.end()) owner->second.task.reaped(child.si_pid, raw_status, use);
  }
}

void TaskRunner::advance() {
  reap();
  wake_time_ = Instant::max();
  const Instant now = system_clock().monotonic();
  if (now < next_scan_) return wake_at(next_scan_);
  wake_at(now + Seconds{1});  // in case the scan throws
  processes_.scan();
  // Among thousands of processes a scan is slow, and many short tasks must then share one.
  if (const Seconds cost = system_clock().monotonic() - now; cost > Seconds{0.001})
    next_scan_ = now + std::min(cost * 5, Seconds{0.1});

  std::vector<std::pair<std::string, orders::Status>> changes;
  Instant next = Instant::max();
  for (auto entry = tasks_.begin(); entry != tasks_.end();) {
    auto& [stem, task] = entry->second;
    if (task.due() <= now) {
      if (!task.root_has_ended() && spool_.is_asked_to_stop(stem)) task.stop();
      if (task.advance(processes_.members(entry->first), system_clock().monotonic()))
        changes.emplace_back(stem, task.status());
    }
    if (task.status().ended()) {
      processes_.remove_task(entry->first);
      entry = tasks_.erase(entry);
    } else {
      next = std::min(next, task.due());
      ++entry;
    }
  }
  wake_time_ = Instant::max();
  wake_.cancel();
  wake_at(next);
  for (const auto& [stem, status] : changes) listener_(stem, status);
}

void TaskRunner::wake_at(Instant time) {
  if (time >= wake_time_) return;
  wake_time_ = time;
  // The loop's clock is coarse, and a timer that fired early would cost a scan for nothing.
  constexpr Seconds clock_tick{0.005};
  const Seconds delay = time - system_clock().monotonic();
  wake_.start(delay > Seconds{0} ? delay + clock_tick : Seconds{0});
}

}  // namespace blomers::dispatch
