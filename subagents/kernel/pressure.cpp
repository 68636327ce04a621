#include "subagents/kernel/pressure.hpp"

#include <fcntl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

/// Tasks waited for a tenth of 2 s, the shortest window that needs no privilege. The kernel overwrites
/// the last character.
constexpr std::string_view trigger_rule = "some 200000 2000000\n";
constexpr double contended_share = 0.1;

/// The kernel updates its averages no faster.
constexpr Seconds averaging_period{2};

/// The sample that a trigger causes is a mean over the long, quiet interval before it. A second one, this
/// much later, shows the contention itself.
constexpr itimerspec follow_up_delay{.it_value = {.tv_nsec = 300'000'000}};

constexpr itimerspec poll_times{.it_interval = {.tv_sec = 2}, .it_value = {.tv_sec = 2}};

FileDescriptor start_timer(const itimerspec& times) {
  FileDescriptor timer(::timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC));
  if (timer) ::timerfd_settime(timer.get(), 0, &times, nullptr);
  return timer;
}

}  // namespace

reports::Pressure parse_pressure(std::string_view text) {
  reports::Pressure pressure;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view kind = take_field(line);
    if (take_until(line, '=') != " avg10") continue;
    const std::optional<double> percent = take_number<double>(line);
    if (!percent) continue;
    if (kind == "some") pressure.some = std::clamp(*percent / 100, 0.0, 1.0);
    if (kind == "full") pressure.full = std::clamp(*percent / 100, 0.0, 1.0);
  }
  return pressure;
}

PressureGauge::PressureGauge(const std::filesystem::path& root, std::string_view resource)
    : path_(root / "proc/pressure" / resource), file_(path_), refresh_(averaging_period) {}

reports::Pressure PressureGauge::read(Instant now) {
  if (poll_timer_) ::timerfd_settime(poll_timer_.get(), 0, &poll_times, nullptr);
  if (!refresh_.due(now)) return pressure_;
  const std::string_view text = file_.read();
  if (poll_timer_) stalled_share(text);
  return pressure_ = parse_pressure(text);
}

double PressureGauge::stalled_share(std::string_view text) {
  const std::string_view some = take_line(text);
  const std::optional<std::uint64_t> total = first_number(some.substr(some.rfind('=') + 1));
  if (!total) return 0;
  return stalled_microseconds_.rate(*total, system_clock().monotonic(), Counter::Width::bits64).value_or(0) /
         1e6;
}

void PressureGauge::arm() {
  const std::string_view text = file_.read();
  if (text.empty()) return;
  if (file_.live()) trigger_ = FileDescriptor(::open(path_.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (trigger_ && write_all(trigger_.get(), trigger_rule)) return;
  trigger_ = {};
  stalled_share(text);
  poll_timer_ = start_timer(poll_times);
}

void PressureGauge::add_poll_fds(std::vector<pollfd>& poll_fds) {
  if (!std::exchange(tried_to_arm_, true)) arm();
  if (trigger_) poll_fds.push_back({.fd = trigger_.get(), .events = POLLPRI});
  if (poll_timer_) poll_fds.push_back({.fd = poll_timer_.get(), .events = POLLIN});
  if (follow_up_timer_) poll_fds.push_back({.fd = follow_up_timer_.get(), .events = POLLIN});
}

bool PressureGauge::signals_contention(const pollfd& poll_fd) {
  if (poll_fd.fd == poll_timer_.get()) {
    std::uint64_t expiries = 0;
    return ::read(poll_timer_.get(), &expiries, sizeof expiries) > 0 &&
           stalled_share(file_.read()) >= contended_share;
  }
  if ((poll_fd.revents & (POLLERR | POLLNVAL)) == 0) return true;
  trigger_ = {};
  return false;
}

Source::Wake PressureGauge::on_ready(const pollfd& poll_fd) {
  if (poll_fd.fd == follow_up_timer_.get()) {
    follow_up_timer_ = {};
  } else {
    // The signal comes in every window for as long as contention lasts, but only its start needs a sample.
    if (!signals_contention(poll_fd) || pressure_.some >= contended_share) return Source::Wake::ignore;
    follow_up_timer_ = start_timer(follow_up_delay);
  }
  refresh_.request();
  return Source::Wake::hurry;
}

}  // namespace blomers::subagents::kernel
