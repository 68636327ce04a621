// Reads the signs that a machine's owner is using it.
#pragma once

#include <functional>
#include <span>

#include "reports/values.hpp"
#include "subagents/kernel/kernel_file.hpp"
#include "subagents/memory/machine_memory.hpp"
#include "subagents/tasks/logind.hpp"
#include "subagents/tasks/pause_rule.hpp"

namespace blomers::agent {

class MachineUse {
 public:
  /// `root` holds dev/, proc/, run/ and sys/.
  explicit MachineUse(std::filesystem::path root);

  /// Whether the user is logged in at one of this machine's own screens.
  bool is_seated(const std::string& user);
  /// Whether `desktop` can tell anything.
  bool has_logind() { return logind_.sessions().has_value(); }
  std::optional<Activity> desktop(Timestamp now);
  /// The latest keystroke at any terminal whose user `counts`.
  std::optional<Activity> terminal(const std::function<bool(const std::string& user)>& counts) const;
  bool is_on_battery() const;
  /// Without the guests' part.
  std::optional<MemoryUse> memory();
  /// Of these processors, since the previous call.
  reports::LatestLoad load(std::span<const reports::Processor> processors);

 private:
  struct ProcessorTime {
    double all = 0;
    double busy = 0;
    double niced = 0;
  };

  bool has_local_login(const std::string& user) const;

  std::filesystem::path root_;
  Logind logind_;
  subagents::kernel::MachineMemory memory_;
  subagents::kernel::KernelFile stat_;
  ProcessorTime time_;
};

}  // namespace blomers::agent
