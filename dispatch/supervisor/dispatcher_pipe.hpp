// A supervisor's pipe to its dispatcher, and the signals that it waits for.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "core/file.hpp"
#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

constexpr std::string_view stop_line = "stop";

/// Orders come on standard input, a line each, and statuses go to standard output.
class DispatcherPipe {
 public:
  DispatcherPipe();

  /// Blocks. Nothing once the dispatcher has gone.
  std::optional<std::string> next_order();
  /// Returns early if a child ends, or if the dispatcher sends a line.
  void wait(Seconds longest);
  void report(const orders::Status& status) const;

  bool open() const { return open_; }
  /// Whether the dispatcher or SIGTERM has asked to stop the present attempt.
  bool stop_asked() const { return terminated_ || (!lines_.empty() && lines_.front() == stop_line); }

 private:
  FileDescriptor signals_;
  std::string unread_;
  std::deque<std::string> lines_;
  bool open_ = true;
  bool terminated_ = false;
};

}  // namespace blomers::dispatch
