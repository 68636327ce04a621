#include "dispatch/supervisor/tasks/task.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <utility>

#include "dispatch/engines/spawn.hpp"
#include "dispatch/supervisor/tasks/process_table.hpp"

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
};

Use use_of(const std::vector<pid_t>& members) {
  Use use;
  for (const pid_t id : members) {
    const ProcessStat stat = read_process_stat(id).value_or(ProcessStat{});
    use.cpu += stat.cpu;
    use.resident = use.resident + stat.resident;
    use.large_processes += stat.resident > mebibytes(8) ? 1 : 0;
  }
  return use;
}

}  // namespace

Task::Task(const model::Execution& rules, TaskLogs logs, pid_t root, Timestamp started)
    : memory_limit_(rules.memory_limit),
      output_limit_(rules.output_limit),
      signal_(signal_number(rules.signal)),
      grace_(rules.grace),
      logs_(std::move(logs)),
      root_(root),
      adopted_(root == 0),
      status_{.started = started},
      begun_(system_clock().monotonic() - std::max(Seconds{0}, system_clock().utc() - started)),
      next_sample_(next_multiple(begun_, while_young)) {
  if (rules.time_limit) deadline_ = begun_ + *rules.time_limit;
}

Instant Task::due() const {
  return stop_wanted_ ? Instant{} : std::min(next_sample_, deadline_);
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
  if (root_ended_ && living.empty()) {
    finish(now);
    return true;
  }
  if (std::exchange(stop_wanted_, false)) end_early(Cause::stop, living, now);
  if (now >= deadline_) end_early(Cause::time, living, now);
  const bool has_news = now >= next_sample_ && sample(living, now);
  // What a finished command leaves behind goes at once. A stopped one's children share its grace.
  if (cause_ ? now >= deadline_ : root_ended_) {
    signal_all(living, SIGKILL);
    deadline_ = now + while_young;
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

bool Task::sample(const std::vector<pid_t>& members, Instant now) {
  const Use use = use_of(members);
  const Bytes limit = memory_limit_.value_or(unlimited);
  // Forks share pages, which the sum of their resident sizes counts many times.
  Bytes memory = use.resident;
  if (use.resident > limit || (use.large_processes > 1 && now >= next_slow_sample_)) {
    memory = proportional_memory(members).value_or(use.resident);
    constexpr int pause_per_cost = 100;
    next_slow_sample_ = now + (system_clock().monotonic() - now) * pause_per_cost;
  } else if (use.large_processes > 1) {
    memory = status_.memory.value_or(memory);
  }
  peak_ = std::max(peak_, memory);
  if (memory > limit) end_early(Cause::memory, members, now);
  if (output_limit_ && logs_.size() > *output_limit_) end_early(Cause::output, members, now);

  const bool changed = status_.cpu != reaped_cpu_ + use.cpu || status_.memory != memory;
  const Seconds real = now - begun_;
  status_.real = real;
  status_.cpu = reaped_cpu_ + use.cpu;
  status_.memory = memory;
  Seconds period = changed || real < while_idle ? while_busy : while_idle;
  if (memory_limit_ || output_limit_ || adopted_ || real < while_busy) period = under_a_limit;
  next_sample_ = next_multiple(now, real < under_a_limit ? while_young : period);
  if (!changed && now < last_news_ + longest_without_news) return false;
  last_news_ = now;
  return true;
}

void Task::end_early(Cause cause, const std::vector<pid_t>& members, Instant now) {
  if (cause_ || root_ended_) return;
  cause_ = cause;
  // Memory or disk that is running out cannot wait.
  deadline_ = cause == Cause::memory || cause == Cause::output ? now : now + grace_;
  if (deadline_ > now) signal_all(members, signal_);
}

void Task::finish(Instant now) {
  status_.outcome = adopted_ ? Outcome::unknown : Outcome::exited;
  status_.message = logs_.finish(cause_ == Cause::output ? output_limit_.value_or(unlimited) : unlimited);
  if (cause_ == Cause::stop) {
    status_.outcome = Outcome::stopped;
  } else if (cause_ == Cause::time) {
    status_.outcome = Outcome::time_limit;
  } else if (cause_ == Cause::memory) {
    status_.outcome = Outcome::memory_limit;
  } else if (cause_ == Cause::output) {
    status_.outcome = Outcome::exited;
    status_.exit = 128 + SIGKILL;
    status_.message = "it was killed for passing its output-limit";
  } else if (adopted_) {
    status_.message = "it has ended, but its supervisor was killed and its exit status is lost";
  }
  status_.real = now - begun_;
  if (!adopted_) status_.cpu = reaped_cpu_;
  status_.memory = peak_.count > 0 ? std::optional(peak_) : std::nullopt;
}

}  // namespace blomers::dispatch
