#include "dispatch/supervisor/task_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "core/error.hpp"
#include "dispatch/engines/spawn.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {
namespace {

using orders::Outcome;

constexpr Seconds first_sample{0.05};

FileDescriptor open_log(const std::string& path) {
  FileDescriptor log(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!log) throw_errno("cannot write " + path);
  return log;
}

int signal_number(std::string_view name) {
  for (const int number : {SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    if (name == ::sigabbrev_np(number)) return number;
  }
  return SIGTERM;
}

Seconds seconds_in(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

TaskProcess::TaskProcess(const orders::Order& order, std::string stem, Record& record, DispatcherPipe& line)
    : rules_(order.execution),
      stem_(std::move(stem)),
      record_(record),
      pipe_(line),
      next_sample_(begun_ + first_sample) {
  status_.started = system_clock().utc();
  if (rules_.time_limit) deadline_ = begun_ + *rules_.time_limit;
  if (!record_.write(status_)) throw_errno("cannot write " + stem_ + ".record");
  const FileDescriptor output = open_log(stem_ + ".out");
  const FileDescriptor errors = open_log(stem_ + ".err");
  Spawn command{.arguments = {"/bin/sh", "-c", "--", order.command},
                .streams = {-1, output.get(), errors.get()},
                .directory = working_folder(order)};
  command.environment = orders::environment_of(order);
  root_ = spawn(command);
}

orders::Status TaskProcess::await_end() {
  while (reap()) {
    const Instant now = system_clock().monotonic();
    if (now >= next_sample_) sample(now);
    if (pipe_.stop_asked()) end_early(Outcome::stopped, now);
    if (now >= deadline_) end_early(Outcome::time_limit, now);
    // What a finished command leaves behind goes at once. A stopped one's children share its grace.
    const bool killing = cause_ ? now >= deadline_ : status_.exit.has_value();
    if (killing) signal_tree(SIGKILL);
    pipe_.wait(killing ? first_sample : next_wakeup() - now);
  }
  status_.outcome = cause_.value_or(Outcome::exited);
  status_.real = system_clock().monotonic() - begun_;
  status_.cpu = reaped_cpu_;
  status_.memory = peak_.count > 0 ? std::optional(peak_) : std::nullopt;
  return status_;
}

Instant TaskProcess::next_wakeup() const {
  return std::min(next_sample_, deadline_);
}

/// Whether any process is left.
bool TaskProcess::reap() {
  int raw = 0;
  rusage use{};
  pid_t id = 0;
  while ((id = ::wait4(-1, &raw, WNOHANG, &use)) > 0) {
    reaped_cpu_ += seconds_in(use.ru_utime) + seconds_in(use.ru_stime);
    // A child's peak starts from that of the process which it was before exec.
    if (kibibytes(use.ru_maxrss) > own_peak_memory()) peak_ = std::max(peak_, kibibytes(use.ru_maxrss));
    if (id == root_) status_.exit = exit_status(raw);
  }
  return id == 0;
}

void TaskProcess::sample(Instant now) {
  const Descendants tree = tree_.scan();
  const Bytes limit = rules_.memory_limit.value_or(Bytes{INT64_MAX});
  const Bytes memory = tree.resident > limit ? proportional_memory(tree) : tree.resident;
  peak_ = std::max(peak_, memory);
  status_.real = now - begun_;
  status_.cpu = reaped_cpu_ + tree.cpu;
  status_.memory = memory;
  record_.write(status_);
  pipe_.report(status_);
  if (memory > limit) end_early(Outcome::memory_limit, now);
  if (::access((stem_ + ".stop").c_str(), F_OK) == 0) end_early(Outcome::stopped, now);
  next_sample_ = now + std::clamp(*status_.real, first_sample, Seconds{rules_.memory_limit ? 0.2 : 1});
}

void TaskProcess::end_early(Outcome cause, Instant now) {
  if (cause_ || status_.exit) return;
  cause_ = cause;
  // Memory that is running out cannot wait.
  deadline_ = cause == Outcome::memory_limit ? now : now + rules_.grace;
  if (deadline_ > now) signal_tree(signal_number(rules_.signal));
}

}  // namespace blomers::dispatch
