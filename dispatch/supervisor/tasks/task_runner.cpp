#include "dispatch/supervisor/tasks/task_runner.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <tuple>

#include "core/stable_hash.hpp"
#include "dispatch/supervisor/tasks/task_setup.hpp"
#include "dispatch/supervisor/tasks/thread_variables.hpp"

namespace blomers::dispatch {
namespace {

CgroupFolders user_cgroup_for(const orders::NodePolicy& policy) {
  if (policy.cgroup.empty()) return {};
  const NodeCgroup node(policy.cgroup);
  return node.suits(policy.yields) ? node.user_folders() : CgroupFolders{};
}

}  // namespace

TaskRunner::TaskRunner(wire::EventLoop& loop, const Spool& spool, Events events)
    : loop_(loop),
      spool_(spool),
      events_(std::move(events)),
      spare_logs_(spool),
      wake_(loop, [this] { advance(); }),
      clear_spares_(loop, [this] { spare_logs_.clear(); }),
      child_ended_(loop, wire::Watch::Kind::signal, SIGCHLD, [this] { advance(); }) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::array<FileDescriptor, 2> TaskRunner::open_logs(const orders::Order& order) {
  return TaskLogs(spool_.stem_path(order)).open(spool_, spare_logs_);
}

void TaskRunner::start(const orders::Order& order, Launch launch) {
  Spawn command{.arguments = {"/bin/sh", "-c", "--", order.command},
                .streams = {-1, launch.logs[0].get(), launch.logs[1].get()},
                .directory = std::move(launch.folder),
                .environment = set_up_task(order, spool_, std::move(launch.environment))};
  if (order.step.empty()) add_thread_variables(command.environment, order.cores);
  for (const FileDescriptor& log : launch.logs) {
    // An older attempt of the same number may have left its output.
    if (::lseek(log.get(), 0, SEEK_END) > 0) std::ignore = ::ftruncate(log.get(), 0);
  }
  const ProcessTag tag = tag_for(order.stem());
  Launcher& launcher = launcher_for(order.policy);
  std::optional<TaskCgroup> cgroup = launcher.cgroup_for(tag);
  if (cgroup && !cgroup->create()) cgroup.reset();
  Entry entry{order.stem(),
              Task(order, TaskLogs(spool_.stem_path(order)), spare_logs_, cgroup, launch.started),
              fmt::format("cannot start {} in {}", command.arguments.front(), command.directory),
              missing_folder_message(order, command.directory), command.directory};
  try {
    launcher.start(tag, command, cgroup ? cgroup->entrances() : std::vector<std::string>());
  } catch (const Error& failure) {
    entry.task.fail(orders::Outcome::error, failure.what());
    wake_at({});
  }
  processes_.add_task(tag);
  tasks_.emplace(tag, std::move(entry));
}

void TaskRunner::adopt(const orders::Order& order, Timestamp started) {
  const ProcessTag tag = tag_for(order.stem());
  const CgroupFolders folders = user_cgroup_for(order.policy).child(cgroup_name(tag));
  std::optional<TaskCgroup> cgroup;
  if (!folders.distinct().empty() && TaskCgroup(folders).exists()) cgroup.emplace(folders);
  Task task(order, TaskLogs(spool_.stem_path(order)), spare_logs_, std::move(cgroup), started);
  task.adopt();
  wake_at(task.due());
  processes_.adopt_task(tag);
  tasks_.emplace(tag, Entry{order.stem(), std::move(task)});
}

void TaskRunner::stop(const std::string& stem) {
  const auto found = tasks_.find(tag_for(stem));
  if (found == tasks_.end()) return;
  found->second.task.stop();
  wake_at({});
}

void TaskRunner::set_frozen(const std::string& stem, bool frozen) {
  const auto found = tasks_.find(tag_for(stem));
  if (found == tasks_.end()) return;
  found->second.task.set_frozen(frozen);
  wake_at(found->second.task.due());
}

pid_t TaskRunner::root_of(const std::string& stem) const {
  const auto found = tasks_.find(tag_for(stem));
  return found == tasks_.end() ? 0 : found->second.task.root();
}

/// The same in every supervisor of this spool, and too large to be anyone's real limit.
ProcessTag TaskRunner::tag_for(const std::string& stem) const {
  return (stable_hash(spool_.root().native() + stem) >> 2) | (ProcessTag{1} << 62);
}

Launcher& TaskRunner::launcher_for(const orders::NodePolicy& policy) {
  const std::pair key{policy.yields, policy.cgroup};
  if (const auto found = launchers_.find(key); found != launchers_.end()) return found->second;
  const auto on_readable = [this] {
    read_launchers();
    if (events_.room) events_.room();
  };
  return launchers_.try_emplace(key, loop_, policy.yields, user_cgroup_for(policy), on_readable)
      .first->second;
}

void TaskRunner::read_launchers() {
  for (auto& [key, launcher] : launchers_) {
    for (const Launcher::Event& event : launcher.take_events()) take_event(event, launcher.id());
  }
  std::erase_if(launchers_, [](const auto& entry) { return entry.second.has_gone(); });
}

void TaskRunner::take_event(const Launcher::Event& event, pid_t launcher) {
  const auto found = tasks_.find(event.tag);
  if (found == tasks_.end()) return;
  Entry& entry = found->second;
  if (event.kind == Launcher::Event::Kind::started) {
    entry.task.began(event.value, launcher);
    processes_.set_leader(event.tag, event.value);
    if (events_.began) events_.began(entry.stem);
  } else if (event.kind == Launcher::Event::Kind::lost) {
    entry.task.fail(orders::Outcome::stopped, "before it began, since its launcher was killed");
  } else if (::access(entry.folder.c_str(), F_OK) != 0 && errno == ENOENT) {
    entry.task.fail(orders::Outcome::error, entry.missing_folder);
  } else {
    entry.task.fail(orders::Outcome::error, entry.cannot_start + ": " + errno_text(event.value));
  }
  wake_at(entry.task.due());
}

void TaskRunner::reap() {
  // A child is looked at first, since its tag goes when it is reaped.
  for (siginfo_t child{}; ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid != 0;
       child = {}) {
    read_launchers();
    const auto owner = tasks_.find(processes_.owner_of(child.si_pid));
    int raw_status = 0;
    rusage use{};
    ::wait4(child.si_pid, &raw_status, 0, &use);
    if (owner != tasks_.end()) owner->second.task.reaped(child.si_pid, raw_status, use);
  }
}

/// Whatever a task leaves behind descends from an orphan, and orphans become our children. So if every
/// child is a launcher or a task's first process, there is no need to scan.
bool TaskRunner::has_strays() {
  const std::optional<std::vector<pid_t>> children = own_children();
  return !children || std::ranges::any_of(*children, [this](pid_t child) {
    const auto is_it = [child](const auto& entry) { return entry.second.id() == child; };
    if (processes_.is_leader(child) || std::ranges::any_of(launchers_, is_it)) return false;
    // It may have been started since we last read of starts.
    const auto owner = tasks_.find(processes_.owner_of(child));
    return owner == tasks_.end() || owner->second.task.root_has_ended();
  });
}

std::vector<pid_t> TaskRunner::members_of(ProcessTag tag, const Task& task, Survey& survey) {
  if (task.root_has_ended() && !task.is_adopted() && !task.cgroup()) {
    if (!survey.has_strays) survey.has_strays = has_strays();
    if (!*survey.has_strays) return {};
  }
  if (task.cgroup()) {
    std::vector<pid_t> members = task.cgroup()->members();
    // Its first process may not have entered yet.
    if (members.empty() && !task.root_has_ended() && !task.is_adopted()) members.push_back(task.root());
    return members;
  }
  if (!std::exchange(survey.scanned, true)) processes_.scan();
  return processes_.members(tag);
}

void TaskRunner::advance() {
  reap();
  wake_time_ = Instant::max();
  const Instant now = system_clock().monotonic();
  now < next_survey_ ? wake_at(next_survey_) : advance_due_tasks(now);
  if (events_.room) events_.room();
}

void TaskRunner::advance_due_tasks(Instant now) {
  wake_at(now + Seconds{1});  // in case a scan throws
  Survey survey;
  std::vector<std::pair<std::string, orders::Status>> changes;
  Instant next = Instant::max();
  for (auto entry = tasks_.begin(); entry != tasks_.end();) {
    Task& task = entry->second.task;
    if (task.due() <= now) {
      if (!task.root_has_ended() && spool_.is_asked_to_stop(entry->second.stem)) task.stop();
      const std::vector<pid_t> members = members_of(entry->first, task, survey);
      if (task.advance(members, system_clock().monotonic()))
        changes.emplace_back(entry->second.stem, task.status());
    }
    if (task.status().ended()) {
      processes_.remove_task(entry->first);
      entry = tasks_.erase(entry);
      clear_spares_.start(Seconds{0.1});
    } else {
      next = std::min(next, task.due());
      ++entry;
    }
  }
  // Among thousands of processes a survey is slow, and many short tasks must then share one. Its time is
  // reckoned from their number, since a clock would also count the time that we had no processor.
  constexpr Seconds cost_per_process{1e-6};
  const Seconds cost =
      cost_per_process * static_cast<double>(survey.scanned ? processes_.size() : tasks_.size());
  if (cost > Seconds{0.001}) next_survey_ = now + std::min(cost * 5, Seconds{0.1});
  wake_time_ = Instant::max();
  wake_.cancel();
  wake_at(next);
  for (const auto& [stem, status] : changes) events_.changed(stem, status);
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
