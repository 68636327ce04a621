// The kernel's pressure stall information for one resource, with a trigger that fires on contention.
#pragma once

#include <filesystem>
#include <string_view>

#include "reports/counter.hpp"
#include "subagents/kernel/kernel_file.hpp"
#include "subagents/kernel/refresh_timer.hpp"
#include "subagents/polling/source.hpp"

namespace blomers::subagents::kernel {

reports::Pressure parse_pressure(std::string_view text);

class PressureGauge {
 public:
  /// `resource` is "cpu", "memory" or "io".
  PressureGauge(const std::filesystem::path& root, std::string_view resource);

  /// Empty on a kernel that keeps no such figures.
  reports::Pressure read(Instant now);

  /// Older kernels, Debian 12's among them, refuse a trigger to ordinary users. A timer then polls instead,
  /// and fires only when no sample has been taken for a while.
  void add_poll_fds(std::vector<pollfd>& poll_fds);
  Source::Wake on_ready(const pollfd& poll_fd);

 private:
  void arm();
  /// The share of the time since the last call in which tasks waited, from the file's `text`.
  double stalled_share(std::string_view text);
  bool signals_contention(const pollfd& poll_fd);

  std::filesystem::path path_;
  KernelFile file_;
  RefreshTimer refresh_;
  reports::Pressure pressure_;
  bool tried_to_arm_ = false;
  FileDescriptor trigger_;
  FileDescriptor poll_timer_;
  Counter stalled_microseconds_;
  FileDescriptor follow_up_timer_;
};

}  // namespace blomers::subagents::kernel
