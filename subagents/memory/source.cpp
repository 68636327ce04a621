#include "subagents/memory/source.hpp"

#include "subagents/kernel/pressure.hpp"
#include "subagents/memory/limits.hpp"
#include "subagents/memory/machine_memory.hpp"

namespace blomers::subagents::kernel {
namespace {

class KernelMemory final : public Source {
 public:
  explicit KernelMemory(const std::filesystem::path& root)
      : machine_(root), pressure_(root, "memory"), limits_(root) {}

  reports::Reading sample(Instant now) override {
    if (limits_refresh_.due(now) || !machine_.meminfo().live()) limits_.refresh();
    reports::Memory memory = machine_.read(now, limits_.lowest());
    if (!memory.total) return machine_.meminfo().failure();
    limits_.apply(memory);
    memory.pressure = pressure_.read(now);
    return {memory};
  }

  void add_poll_fds(std::vector<pollfd>& poll_fds) override { pressure_.add_poll_fds(poll_fds); }
  Wake on_ready(const pollfd& poll_fd) override { return pressure_.on_ready(poll_fd); }

 private:
  MachineMemory machine_;
  PressureGauge pressure_;
  MemoryLimits limits_;
  RefreshTimer limits_refresh_{Seconds{4.5}};
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_memory_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelMemory>(options.root);
}
