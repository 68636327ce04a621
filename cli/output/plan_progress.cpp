#include "cli/output/plan_progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

namespace blomers::cli {
namespace {

/// A signal handler can reach nothing but static storage.
struct Interrupts {
  std::atomic<bool> any;
  std::atomic<std::int64_t> first_milliseconds;
};
constinit Interrupts interrupts;

void on_interrupt(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  // timeout(1) signals both the process and its group, so two at once count as one.
  std::int64_t first = 0;
  if (!interrupts.first_milliseconds.compare_exchange_strong(first, milliseconds) &&
      milliseconds > first + 1000) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
  interrupts.any = true;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

const std::atomic<bool>& interrupted() {
  return interrupts.any;
}

ProgressLine::ProgressLine(std::string_view algorithm)
    : algorithm_(algorithm),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      started_(system_clock().monotonic()),
      next_(started_ + Seconds{0.3}) {}

ProgressLine::~ProgressLine() {
  if (shown_ && on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void ProgressLine::follow(model::Request& request) {
  request.progress = [this](const model::Plan& plan) {
    const std::lock_guard lock(mutex_);
    best_ = fmt::format("makespan {:.1f}s", plan.makespan);
    if (plan.lower_bound > 0)
      best_ += fmt::format(", {:.2f}% above the bound", 100 * (plan.makespan / plan.lower_bound - 1));
  };
  request.stop = [this, stop = std::move(request.stop)] {
    redraw();
    return stop();
  };
}

void ProgressLine::redraw() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const Instant now = system_clock().monotonic();
  if (!lock || now < next_) return;
  next_ = now + Seconds{on_terminal_ ? 0.1 : 1};
  shown_ = true;
  const std::string line = fmt::format("{} {:.1f}s: {}", algorithm_, (now - started_).count(), best_);
  std::fputs((on_terminal_ ? "\r" + line + " (Ctrl-C accepts this plan)\x1b[K" : line + "\n").c_str(),
             stderr);
}

}  // namespace blomers::cli
