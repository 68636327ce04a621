// The kernel's pressure stall information for one resource, and the wake-up that it gives on contention.
#pragma once

#include <filesystem>
#include <string_view>

#include "subagents/kernel/kernel_file.hpp"
#include "subagents/kernel/refresh.hpp"
#include "subagents/polling/source.hpp"

namespace blomers::subagents::kernel {

reports::Pressure parse_pressure(std::string_view text);

class PressureGauge {
 public:
  /// `resource` is "cpu", "memory" or "io".
  PressureGauge(const std::filesystem::path& root, std::string_view resource);

  /// Empty on a kernel that keeps no such figures.
  reports::Pressure read(Instant now);

  /// Adds nothing if the kernel refuses a trigger, as those before 6.4 do to ordinary users.
  void add_wakers(std::vector<pollfd>& wakers);
  Source::Wake woken(const pollfd& waker);

 private:
  void arm();

  std::filesystem::path path_;
  KernelFile file_;
  Refresh refresh_;
  reports::Pressure pressure_;
  bool tried_to_arm_ = false;
  FileDescriptor trigger_;
  FileDescriptor second_look_;
};

}  // namespace blomers::subagents::kernel
