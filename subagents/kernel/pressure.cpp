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
constexpr itimerspec second_look_delay{.it_value = {.tv_nsec = 300'000'000}};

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
  if (refresh_.due(now)) pressure_ = parse_pressure(file_.read());
  return pressure_;
}

void PressureGauge::arm() {
  if (!file_.live()) return;
  trigger_ = FileDescriptor(::open(path_.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (trigger_ && !write_all(trigger_.get(), trigger_rule)) trigger_ = {};
}

void PressureGauge::add_wakers(std::vector<pollfd>& wakers) {
  if (!std::exchange(tried_to_arm_, true)) arm();
  if (trigger_) wakers.push_back({.fd = trigger_.get(), .events = POLLPRI});
  if (second_look_) wakers.push_back({.fd = second_look_.get(), .events = POLLIN});
}

Source::Wake PressureGauge::woken(const pollfd& waker) {
  if (waker.fd == second_look_.get()) {
    second_look_ = {};
    refresh_.request();
    return Source::Wake::hurry;
  }
  if ((waker.revents & (POLLERR | POLLNVAL)) != 0) {
    trigger_ = {};
    return Source::Wake::ignore;
  }
  // A trigger fires in every window for as long as contention lasts, but only its start is news.
  if (pressure_.some >= contended_share) return Source::Wake::ignore;
  second_look_ = FileDescriptor(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
  if (second_look_) ::timerfd_settime(second_look_.get(), 0, &second_look_delay, nullptr);
  refresh_.request();
  return Source::Wake::hurry;
}

}  // namespace blomers::subagents::kernel
