// Shows a search's progress, and lets Ctrl-C end it.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>

#include "core/clock.hpp"
#include "planner/model/request.hpp"

namespace blomers::cli {

/// From now on Ctrl-C sets `interrupted()`. Another, more than a second later, ends the process.
void catch_interrupts();
const std::atomic<bool>& interrupted();

/// Writes to standard error: on a terminal one line that updates in place, else a line a second.
class ProgressLine {
 public:
  explicit ProgressLine(std::string_view algorithm);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Hooks into a request that has its stop rule.
  void follow(model::Request& request);

 private:
  void redraw();

  std::string algorithm_;
  bool on_terminal_;
  bool shown_ = false;
  std::mutex mutex_;
  Instant started_;
  Instant next_;
  std::string best_ = "no plan yet";
};

}  // namespace blomers::cli
