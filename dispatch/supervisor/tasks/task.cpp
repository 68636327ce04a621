#include "dispatch/supervisor/tasks/task.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <map>
#include <utility>

#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/spawn.hpp"
#include "dispatch/supervisor/tasks/process_table.hpp"
#include "dispatch/supervisor/tasks/yielding.hpp"

namespace blomers::dispatch {
namespace {

using orders::Outcome;

constexpr Bytes unlimited{INT64_MAX};

// The periods between samples.
constexpr Seconds while_young{0.05};
constexpr Seconds under_a_limit{0.2};
constexpr Seconds while_busy{1};
constexpr Seconds while_idle{4};
/// A task whose use does not change still has news so often.
constexpr Seconds longest_without_news{10};

/// The next multiple of `period`, so that all tasks are sampled after the same scan.
Instant next_multiple(Instant now, Seconds period) {
  return Instant{period * (std::floor(now.time_since_epoch() / period + 0.25) + 1)};
}

int signal_number(std::string_view name) {
  for (const int number : {SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    if (name == ::sigabbrev_np(number)) return number;
  }
  return SIGTERM;
}

void signal_all(const std::vector<pid_t>& members, int number) {
  for (const pid_t id : members) ::kill(id, number);
}

Seconds seconds_in(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

Bytes own_peak_memory() {
  rusage use{};
  ::getrusage(RUSAGE_SELF, &use);
  // The kernel's counts are per processor, and so a little loose.
  return kibibytes(use.ru_maxrss) + mebibytes(1);
}

struct Use {
  Seconds cpu{0};
  Bytes resident;
  int large_processes = 0;
  std::map<pid_t, pid_t> sessions;  ///< with a member of each
};

Use use_of(const std::vector<pid_t>& members) {
  Use use;
  for (const pid_t id : members) {
    const ProcessStat stat = read_process_stat(id).value_or(ProcessStat{});
    use.cpu += stat.cpu;
    use.resident = use.resident + stat.resident;
    use.large_processes += stat.resident > mebibytes(8) ? 1 : 0;
    use.sessions[stat.session] = id;
  }
  return use;
}

}  // namespace

Task::Task(const orders::Order& order, TaskLogs logs, SpareLogs& spares, std::optional<TaskCgroup> cgroup,
           Timestamp started)
    : time_limit_(order.execution.time_limit),
      memory_limit_(order.execution.memory_limit),
      output_limit_(order.execution.output_limit),
      signal_(signal_number(order.execution.signal)),
      grace_(order.execution.grace),
      logs_(std::move(logs)),
      spares_(&spares),
      cgroup_(std::move(cgroup)),
      cores_(order.cores),
      yields_(order.policy.yields),
      is_held_to_request_(order.policy.enforced && memory_limit_ == order.memory),
      status_{.started = started},
      counted_until_(system_clock().monotonic()) {
  if (cgroup_ && memory_limit_) cgroup_->limit_memory(*memory_limit_);
  if (order.policy.enforced) cores_unenforced_ = !cgroup_ || !cgroup_->limit_cores(cores_);
}

Instant Task::due() const {
  if (root_ == 0 && !adopted_ && !root_ended_) return Instant::max();
  if (stop_wanted_ || should_be_frozen() != status_.frozen) return {};
  const bool time_counts = time_limit_ && !status_.frozen && !cause_ && !root_ended_;
  return std::min(next_sample_, time_counts ? counted_until_ + *time_limit_ - real_ : kill_time_);
}

void Task::began(pid_t root, pid_t launcher) {
  root_ = root;
  if (yields_) lowered_sessions_.insert(launcher);
  counted_until_ = system_clock().monotonic();
  next_sample_ = next_multiple(counted_until_, while_young);
}

void Task::adopt() {
  adopted_ = true;
  real_ = std::max(Seconds{0}, system_clock().utc() - status_.started.value_or(system_clock().utc()));
  status_.frozen = true;  // it may have been left so
  next_sample_ = next_multiple(counted_until_, while_young);
}

void Task::fail(Outcome outcome, std::string message) {
  failure_ = {.outcome = outcome, .started = status_.started, .message = std::move(message)};
  root_ended_ |= root_ == 0;
}

void Task::reaped(pid_t id, int raw_status, const rusage& use) {
  reaped_cpu_ += seconds_in(use.ru_utime) + seconds_in(use.ru_stime);
  // A child's peak starts from that of the process which it was before exec.
  if (kibibytes(use.ru_maxrss) > own_peak_memory()) peak_ = std::max(peak_, kibibytes(use.ru_maxrss));
  if (id == root_ && !root_ended_) {
    status_.exit = exit_status(raw_status);
    root_ended_ = true;
  }
  if (root_ended_) next_sample_ = {};
}

bool Task::advance(const std::vector<pid_t>& members, Instant now) {
  std::vector<pid_t> living = members;
  if (adopted_) follow_adopted(living);
  count_time(now);
  if (root_ended_ && living.empty()) {
    finish();
    return true;
  }
  bool has_news = follow_pause(living, now);
  if (std::exchange(stop_wanted_, false)) end_early(Cause::stop, living, now);
  if (time_limit_ && real_ >= *time_limit_ && !status_.frozen) end_early(Cause::time, living, now);
  if (now >= next_sample_) has_news |= sample(living, now);
  // What a finished command leaves behind goes at once. A stopped one's children share its grace.
  if (cause_ ? now >= kill_time_ : root_ended_) {
    if (!cgroup_ || !cgroup_->kill()) signal_all(living, SIGKILL);
    kill_time_ = now + while_young;
  }
  return has_news;
}

/// They are not our children, so we cannot wait for them. The oldest stands for the command.
void Task::follow_adopted(std::vector<pid_t>& members) {
  std::vector<std::pair<std::int64_t, pid_t>> by_age;
  for (const pid_t id : std::exchange(members, {})) {
    const std::optional<ProcessStat> stat = read_process_stat(id);
    if (!stat || stat->zombie) continue;
    members.push_back(id);
    by_age.emplace_back(stat->start_ticks, id);
  }
  if (root_ == 0 && !by_age.empty()) root_ = std::ranges::min(by_age).second;
  root_ended_ |= std::ranges::find(members, root_) == members.end();
}

void Task::count_time(Instant now) {
  (status_.frozen ? status_.paused : real_) += now - std::exchange(counted_until_, now);
  status_.real = real_;
}

bool Task::follow_pause(const std::vector<pid_t>& members, Instant now) {
  if (should_be_frozen() == status_.frozen) return false;
  status_.frozen = !status_.frozen;
  apply_freeze(members, status_.frozen);
  next_sample_ = next_multiple(now, while_young);
  return true;
}

void Task::apply_freeze(const std::vector<pid_t>& members, bool frozen) const {
  if (!cgroup_ || !cgroup_->set_frozen(frozen)) signal_all(members, frozen ? SIGSTOP : SIGCONT);
}

bool Task::sample(const std::vector<pid_t>& members, Instant now) {
  // A process may have forked just before its signal, or have been continued since.
  if (status_.frozen) apply_freeze(members, true);
  const Use use = use_of(members);
  for (const auto& [session, member] : use.sessions) {
    if (yields_ && !lowered_sessions_.contains(session) && lower_session_priority(member))
      lowered_sessions_.insert(session);
  }
  const Bytes limit = memory_limit_.value_or(unlimited);
  // Forks share pages, which the sum of their resident sizes counts many times.
  Bytes memory = use.resident;
  if (const std::optional<Bytes> charged = cgroup_ ? cgroup_->memory() : std::nullopt) {
    memory = *charged;
  } else if (use.resident > limit || (use.large_processes > 1 && now >= next_slow_sample_)) {
    memory = proportional_memory(members).value_or(use.resident);
    constexpr int pause_per_cost = 100;
    next_slow_sample_ = now + (system_clock().monotonic() - now) * pause_per_cost;
  } else if (use.large_processes > 1) {
    memory = status_.memory.value_or(memory);
  }
  peak_ = std::max(peak_, memory);
  if (memory > limit || (cgroup_ && cgroup_->had_oom_kill())) end_early(Cause::memory, members, now);
  if (output_limit_ && logs_.size() > *output_limit_) end_early(Cause::output, members, now);

  const Seconds cpu = (cgroup_ ? cgroup_->cpu_time() : std::nullopt).value_or(reaped_cpu_ + use.cpu);
  const bool changed = status_.cpu != cpu || status_.memory != memory;
  status_.cpu = cpu;
  status_.memory = memory;
  const Seconds age = real_ + status_.paused;
  Seconds period = changed || age < while_idle ? while_busy : while_idle;
  const bool is_limited = (memory_limit_ || output_limit_) && !status_.frozen;
  if (is_limited || adopted_ || age < while_busy) period = under_a_limit;
  next_sample_ = next_multiple(now, age < under_a_limit ? while_young : period);
  if (!changed && now < last_news_ + longest_without_news) return false;
  last_news_ = now;
  return true;
}

void Task::end_early(Cause cause, const std::vector<pid_t>& members, Instant now) {
  if (cause_ || root_ended_) return;
  cause_ = cause;
  // Memory or disk that is running out cannot wait.
  kill_time_ = cause == Cause::memory || cause == Cause::output ? now : now + grace_;
  if (kill_time_ > now) signal_all(members, signal_);
}

void Task::finish() {
  status_.outcome = adopted_ ? Outcome::unknown : Outcome::exited;
  status_.frozen = false;
  status_.message =
      logs_.finish(cause_ == Cause::output ? output_limit_.value_or(unlimited) : unlimited, *spares_);
  const bool killed_by_kernel = cgroup_ && status_.exit != 0 && cgroup_->had_oom_kill();
  if (cause_ == Cause::stop) {
    status_.outcome = Outcome::stopped;
  } else if (cause_ == Cause::time) {
    status_.outcome = Outcome::time_limit;
  } else if (cause_ == Cause::memory || killed_by_kernel) {
    status_.outcome = Outcome::memory_limit;
    if (killed_by_kernel && !cgroup_->reached_memory_limit()) {
      add_remark(status_, "its node had none left");
    } else if (is_held_to_request_) {
      add_remark(status_, fmt::format("it asked for {}, and this site enforces requests",
                                      format_bytes(memory_limit_.value_or(Bytes{}))));
    }
  } else if (cause_ == Cause::output) {
    status_.outcome = Outcome::exited;
    status_.exit = 128 + SIGKILL;
    status_.message = "it was killed for passing its output-limit";
  } else if (adopted_) {
    // Its record is written before it begins, so only a process of it shows that it did.
    status_.message = root_ != 0 ? "it has ended, but its supervisor was killed and its exit status is lost"
                                 : "its supervisor was killed, and it has ended since or never began";
  }
  if (!adopted_) status_.cpu = reaped_cpu_;
  if (const std::optional<Seconds> counted = cgroup_ ? cgroup_->cpu_time() : std::nullopt)
    status_.cpu = counted;
  status_.memory = peak_.count > 0 ? std::optional(peak_) : std::nullopt;
  add_remark(status_, remark_on_cores());
  if (cgroup_) cgroup_->remove();
  if (failure_) status_ = *failure_;
}

std::string Task::remark_on_cores() const {
  constexpr double tolerance = 0.25;
  const double used = status_.cpu.value_or(Seconds{0}) / std::max(real_, Seconds{1});
  if (!cores_unenforced_ || used <= cores_ + tolerance) return "";
  return fmt::format(
      "it used {:.1f} cores and asked for {}, but has no cgroup on its node to hold it to that", used,
      cores_);
}

}  // namespace blomers::dispatch
